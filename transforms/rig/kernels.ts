// Loads the vector kernels of ./assembly. Plain loops give the same results for small meshes, and without them.
import { KERNEL_BYTES } from './kernel-bytes.js';

/** Below this many vertices, setting a kernel up takes longer than it saves. */
export const KERNEL_VERTICES = 32;
/** Vertices at a time: few enough to stay in the processor's cache. */
export const BLOCK = 2048;

const PAGE = 65536;
const MOST_BYTES = 2 ** 31;

type Kernel = (...numbers: number[]) => void;
type Kernels = Record<
	'skinDoubles' | 'skinPackets' | 'sortVertices' | 'addTerms' | 'sumTerms' | 'addMoments' | 'blendRows',
	Kernel
>;

/** The part of the global that is used here, since neither the language's types nor Node's have it. */
declare const WebAssembly: {
	Module: new (bytes: Uint8Array) => object;
	Memory: new (pages: { initial: number; maximum: number }) => { buffer: ArrayBuffer };
	Instance: new (compiled: object, imports: object) => { exports: Kernels };
};

/** Null where there is no WebAssembly with SIMD, or a page's policy forbids it. */
let compiled: object | null | undefined;

function compile(): object | null {
	try {
		return new WebAssembly.Module(Uint8Array.from(atob(KERNEL_BYTES), (letter) => letter.charCodeAt(0)));
	} catch {
		return null;
	}
}

export interface ArrayType<T> {
	new (buffer: ArrayBuffer, byteOffset: number, length: number): T;
	BYTES_PER_ELEMENT: number;
}

type Layout = Record<string, readonly [type: ArrayType<unknown>, length: number]>;

/** Arrays in a memory of their own, which is freed with them, and the kernels that work on it. */
export interface Workspace<L extends Layout> {
	arrays: { [Name in keyof L]: InstanceType<L[Name][0]> };
	kernels: Kernels;
}

/** Each array has spare bytes after it, and none is at address 0. Null where the kernels cannot run. */
export function createWorkspace<const L extends Layout>(layout: L): Workspace<L> | null {
	if (compiled === undefined) compiled = compile();
	let size = 64;
	const places = Object.entries(layout).map(([name, [type, length]]) => {
		const offset = size;
		size += 64 * Math.ceil((type.BYTES_PER_ELEMENT * length) / 64 + 1);
		return { name, type, length, offset };
	});
	if (!compiled || size > MOST_BYTES) return null;
	try {
		const pages = Math.ceil(size / PAGE);
		const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
		const arrays = places.map(({ name, type, length, offset }) => [name, new type(memory.buffer, offset, length)]);
		return {
			arrays: Object.fromEntries(arrays),
			kernels: new WebAssembly.Instance(compiled, { env: { memory } }).exports,
		};
	} catch (error) {
		if (!(error instanceof RangeError)) throw error;
		// A memory reserves gigabytes of addresses, which a limit on the process may refuse, each time slowly.
		compiled = null;
		return null;
	}
}
