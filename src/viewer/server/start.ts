import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { RigError } from '../../../extensions/diagnostics/rig-error.js';
import { MODEL_ENDINGS_TEXT } from '../../importers/formats.js';
import { describeSystemError } from '../../io/files.js';
import { createHandlers } from './calls.js';
import { describeInputs, findFiles, type Input } from './find-files.js';
import { createListener } from './http.js';
import { Library } from './library.js';
import { Merging, type MergingOptions } from './merging.js';
import { hasBodies, isJsonPath, type ReadOptions } from './read-model.js';

const LOOPBACK = '127.0.0.1';

export interface ViewerOptions extends ReadOptions, MergingOptions {
	inputs: readonly string[];
	/** 0 takes any free one. */
	port: number;
	isComparing: boolean;
}

export interface Viewer {
	address: string;
	close(): Promise<void>;
}

async function refuseFolder(input: Input, isComparing: boolean): Promise<void> {
	const place = { file: input.path };
	if (isComparing) throw new RigError('USAGE', 'is a folder, and --compare takes two files.', place);
	for (const { path } of (await findFiles([input])).files) if (!isJsonPath(path) || (await hasBodies(path))) return;
	throw new RigError('USAGE', `holds no ${MODEL_ENDINGS_TEXT} file, and no scene descriptor.`, place);
}

/** The files to attach. Refuses a bone map or a file that is not there. */
async function describeMerging({ attach = [], boneMap, isComparing }: ViewerOptions): Promise<Input[]> {
	const attached = await describeInputs(attach.map(({ file }) => file));
	const all = [...attached, ...(await describeInputs(boneMap === undefined ? [] : [boneMap]))];
	if (isComparing && all.length > 0)
		throw new RigError('USAGE', '--compare merges nothing, so it takes no --attach or --bone-map.');
	const folder = all.find(({ isFolder }) => isFolder);
	if (folder)
		throw new RigError('USAGE', 'is a folder, and --attach and --bone-map take files.', { file: folder.path });
	return attached;
}

/**
 * Serves the viewer for these files and folders. They are read when the page first asks.
 *
 * @example
 * ```ts
 * const viewer = await startViewer({ inputs: ['body.glb', 'coat.glb'], port: 0, isComparing: false });
 * console.log(viewer.address);
 * await viewer.close();
 * ```
 */
export async function startViewer(given: ViewerOptions): Promise<Viewer> {
	const { inputs: paths, port, isComparing, attach, boneMap, ...options } = given;
	const inputs = [...(await describeInputs(paths)), ...(await describeMerging(given))];
	for (const input of inputs) if (input.isFolder) await refuseFolder(input, isComparing);
	const closing = new AbortController();
	const library = new Library(inputs, options, new Merging({ attach, boneMap }));
	const server = createServer(await createListener(createHandlers(library, isComparing, closing.signal)));
	// A timer that comes due during a long build would close a connection on which the next request already waits.
	server.keepAliveTimeout = 0;
	await once(server.listen(port, LOOPBACK), 'listening').catch((cause: NodeJS.ErrnoException) => {
		const why = cause.code === 'EADDRINUSE' ? 'it is in use' : describeSystemError(cause);
		throw new RigError('USAGE', `cannot listen on port ${port}: ${why}. Give another --port, or 0 for any.`, { cause });
	});
	return {
		address: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`,
		async close() {
			closing.abort();
			server.close().closeAllConnections();
			await once(server, 'close');
		},
	};
}

function browserCommand(): string[] {
	const { BROWSER, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = process.env;
	if (BROWSER) return [BROWSER];
	if (process.platform === 'darwin') return ['open'];
	if (process.platform === 'win32' || WSL_DISTRO_NAME) return ['rundll32.exe', 'url.dll,FileProtocolHandler'];
	// Without a display, xdg-open would start a text browser.
	return DISPLAY || WAYLAND_DISPLAY ? ['xdg-open'] : [];
}

/** Asks the system to open the address, and does not wait for it. */
export function openBrowser(address: string, onFailure: () => void): void {
	const [program, ...args] = browserCommand();
	if (program) {
		spawn(program, [...args, address], { stdio: 'ignore', detached: true })
			.on('error', onFailure)
			.on('exit', (code) => code && onFailure())
			.unref();
	} else onFailure();
}
