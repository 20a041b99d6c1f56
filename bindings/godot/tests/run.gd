extends Node
# Runs each test_ method of each test_ script whose "script.method" matches the pattern after "--".
# An error or a warning that a test does not expect fails it.


class Messages:
	extends Logger
	var lines: Array[String] = []

	func _log_error(_function: String, _file: String, _line: int, code: String, rationale: String, _notify: bool,
			_type: int, _backtraces: Array[ScriptBacktrace]) -> void:
		# Godot's Jolt says this on a busy machine.
		if "maximum number of jobs" not in code:
			lines.append(code + " " + rationale)


func _ready() -> void:
	var messages := Messages.new()
	OS.add_logger(messages)
	var pattern := RegEx.create_from_string(OS.get_cmdline_user_args()[0] if OS.get_cmdline_user_args() else "^test_")
	var counts := {passed = 0, failed = 0, skipped = 0}
	for file: String in ResourceLoader.list_directory("res://tests"):
		if not file.begins_with("test_") and not file.begins_with("bench_"):
			continue
		var script: GDScript = load("res://tests/" + file)
		if not script.can_instantiate():
			counts.failed += 1
		for method: Dictionary in script.get_script_method_list():
			var title: String = file.get_basename() + "." + method.name
			if not method.name.begins_with("test_") or not pattern.search(title):
				continue
			messages.lines.clear()
			var test: Node = script.new()
			add_child(test)
			await test.call(method.name)
			var outcome: String = "skipped" if test.skipped else "failed" if test.failed or test.checks == 0 else "passed"
			var expected: Array[String] = test.expected_messages
			for text: String in test.allowed_messages:
				messages.lines.assign(messages.lines.filter(func(line: String) -> bool: return text not in line))
			test.free()
			await get_tree().physics_frame
			await get_tree().physics_frame
			for text: String in expected:
				var others := messages.lines.filter(func(line: String) -> bool: return text not in line)
				if others.size() == messages.lines.size():
					messages.lines.append("missing")
					printerr("no message said: ", text)
				else:
					messages.lines.assign(others)
			outcome = "failed" if messages.lines else outcome
			counts[outcome] += 1
			print("%s: %s" % [outcome, title])
	print("{passed} passed, {failed} failed, {skipped} skipped".format(counts))
	OS.remove_logger(messages)
	get_tree().quit(1 if counts.failed or not counts.passed + counts.skipped else 0)
