import type { Address } from "./api.js";
import type { Core } from "./core.js";
import { inScope } from "./scope.js";
import type { Scope } from "./scope.js";

/** The bytes that `write` puts into a file of this name. */
export function writeBytes(core: Core, name: string, write: (scope: Scope, output: Address) => number): Uint8Array<ArrayBuffer> {
    return inScope(core, (scope, raw) => {
        const output = scope.address((out) => raw.snw_open_memory_output(scope.text(name), out, scope.error));
        try {
            scope.check(write(scope, output));
            scope.check(raw.snw_write_output(output, scope.error, 0, scope.error));
            const size = scope.allocate(4), bytes = raw.snw_get_output_bytes(output, size);
            return core.bytes(bytes, core.view.getUint32(size, true)).slice();
        } finally {
            raw.snw_discard_output(output);
        }
    });
}

export function writeJson<Value>(core: Core, name: string, write: (scope: Scope, output: Address) => number): Value {
    return JSON.parse(new TextDecoder().decode(writeBytes(core, name, write))) as Value;
}
