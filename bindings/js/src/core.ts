// The WebAssembly module: starting it, reading its memory, and being called by it.
import { ENUMS, LAYOUTS } from "./api.js";
import type { Address, Functions, Status, Structs } from "./api.js";
import type { Kind } from "./layout.js";

/** A call that the library refused. The message is the library's own. */
export class SinewError extends Error {
    override readonly name = "SinewError";

    constructor(message: string, readonly status: Status = "badArgument") {
        super(message);
    }
}

export interface LoadOptions {
    /** Where the .wasm file is, or the file itself. By default it lies beside the package's code. */
    wasm?: URL | string | BufferSource;
}

interface Exports extends Functions {
    memory: WebAssembly.Memory;
    __indirect_function_table: WebAssembly.Table;
    _initialize(): void;
    malloc(size: number): Address;
    free(address: Address): void;
}

const WASI_NOT_SUPPORTED = 52;
const SCALAR_SIZES: Record<string, number> = { bool: 1, char: 1, uint8_t: 1, uint16_t: 2, double: 8, uint64_t: 8 };
const decoder = new TextDecoder();

export function sizeOf(kind: Kind): number {
    if (typeof kind !== "string") return "array" in kind ? kind.count * sizeOf(kind.array) : 4;
    return kind in LAYOUTS ? LAYOUTS[kind as keyof Structs].size : (SCALAR_SIZES[kind] ?? 4);
}

export function enumName(type: string, value: number): string | number {
    return Object.keys(ENUMS[type]).find((name) => ENUMS[type][name] === value) ?? value;
}

export function enumValue(type: string, name: unknown): number {
    const values = ENUMS[type];
    if (typeof name === "string" && Object.hasOwn(values, name)) return values[name];
    throw new SinewError(`${JSON.stringify(name)} is not one of ${Object.keys(values).join(", ")}`);
}

async function readModule(source: URL | string | BufferSource): Promise<BufferSource> {
    if (typeof source !== "string" && !(source instanceof URL)) return source;
    if (source instanceof URL && source.protocol === "file:") return process.getBuiltinModule("fs").readFileSync(source);
    const response = await fetch(source);
    if (!response.ok) throw new SinewError(`${response.url}: ${response.status} ${response.statusText}`, "ioFailed");
    return response.arrayBuffer();
}

/** The raw layer: every function of the C API under its own name, and the memory that they work on. */
export class Core {
    #view: DataView;

    private constructor(readonly raw: Exports) {
        this.#view = new DataView(raw.memory.buffer);
        raw._initialize();
    }

    static async start(source: URL | string | BufferSource): Promise<Core> {
        const module = await WebAssembly.compile(await readModule(source));
        // The library has no files and prints nothing, so a clock is all that it really needs of a system.
        const imports: Record<string, Record<string, (...values: never[]) => number>> = {};
        for (const { module: group, name } of WebAssembly.Module.imports(module))
            (imports[group] ??= {})[name] = () => (group === "env" ? -WASI_NOT_SUPPORTED : WASI_NOT_SUPPORTED);
        const write = (address: Address, value: bigint) => new DataView(raw.memory.buffer).setBigUint64(address, value, true);
        Object.assign((imports.wasi_snapshot_preview1 ??= {}), {
            clock_time_get: (_clock: number, _precision: bigint, out: Address) => (write(out, BigInt(Math.round(performance.now() * 1e6))), 0),
            environ_sizes_get: () => 0,
            environ_get: () => 0,
            proc_exit: () => {
                throw new SinewError("the physics ran out of memory, and this module cannot go on", "noMemory");
            },
        });
        const raw = (await WebAssembly.instantiate(module, imports)).exports as unknown as Exports;
        return new Core(raw);
    }

    /** Memory moves when it grows, so do not keep this, or an array on it, across a call. */
    get view(): DataView {
        if (this.#view.buffer.byteLength === 0) this.#view = new DataView(this.raw.memory.buffer);
        return this.#view;
    }

    bytes(address: Address, size: number): Uint8Array {
        return new Uint8Array(this.raw.memory.buffer, address, size);
    }

    doubles(address: Address, count: number): Float64Array {
        return new Float64Array(this.raw.memory.buffer, address, count);
    }

    text(address: Address): string {
        const rest = new Uint8Array(this.raw.memory.buffer, address);
        return decoder.decode(rest.subarray(0, rest.indexOf(0)));
    }

    read<Name extends keyof Structs>(name: Name, address: Address): Required<Structs[Name]> {
        return this.readKind(name, address) as Required<Structs[Name]>;
    }

    readAll<Name extends keyof Structs>(name: Name, address: Address, count: number): Required<Structs[Name]>[] {
        return this.readKind({ array: name, count }, address) as Required<Structs[Name]>[];
    }

    readKind(kind: Kind, address: Address): unknown {
        const view = this.view;
        if (typeof kind !== "string") {
            if ("pointer" in kind) return view.getUint32(address, true);
            if (kind.array === "char") return this.text(address);
            const step = sizeOf(kind.array);
            return Array.from({ length: kind.count }, (_, i) => this.readKind(kind.array, address + i * step));
        }
        switch (kind) {
            case "double": return view.getFloat64(address, true);
            case "float": return view.getFloat32(address, true);
            case "bool": return view.getUint8(address) !== 0;
            case "uint8_t": return view.getUint8(address);
            case "uint16_t": return view.getUint16(address, true);
            case "int32_t": return view.getInt32(address, true);
            case "uint32_t": return view.getUint32(address, true);
            case "uint64_t": return Number(view.getBigUint64(address, true));
            case "text": return view.getUint32(address, true) ? this.text(view.getUint32(address, true)) : null;
        }
        if (kind in ENUMS) return enumName(kind, view.getInt32(address, true));
        const result: Record<string, unknown> = {};
        const { fields } = LAYOUTS[kind as keyof Structs];
        for (const name in fields) result[name] = this.readKind(fields[name][1], address + fields[name][0]);
        return result;
    }

    /** Makes a function pointer, which lasts for good. Each parameter is "i" for 32 bits or "d" for a double. */
    pointerTo(callback: (...values: number[]) => number | void, parameters: string, returns: boolean): Address {
        // A table only takes functions of WebAssembly, so this one is passed through a module that just exports it.
        const type = [1, 0x60, parameters.length, ...[...parameters].map((kind) => (kind === "d" ? 0x7c : 0x7f)), ...(returns ? [1, 0x7f] : [0])];
        const header = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0], importsF = [2, 7, 1, 1, 0x66, 1, 0x66, 0, 0], exportsF = [7, 5, 1, 1, 0x66, 0, 0];
        const module = new WebAssembly.Module(new Uint8Array([...header, 1, type.length, ...type, ...importsF, ...exportsF]));
        const table = this.raw.__indirect_function_table;
        table.set(table.grow(1), new WebAssembly.Instance(module, { f: { f: callback } }).exports.f);
        return table.length - 1;
    }
}
