// The viewer's server in this process, and the command lines that its page shows.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startViewer } from '../../src/viewer/server/start.js';
import { fixture, ROOT, save, scratch } from './harness.js';

export const BIN = join(ROOT, 'dist/src/cli/bin.js');

/** A server that lasts as long as the test, unless `whenDone` ends it. `call` asks it as the page does. */
export async function serve(inputs, options = {}, whenDone = onTestFinished) {
	const { address, close } = await startViewer({ inputs, port: 0, isComparing: false, ...options });
	const server = {
		address,
		isOpen: true,
		async close() {
			if (!server.isOpen) return;
			server.isOpen = false;
			await close();
		},
		async call(name, request = {}, signal = undefined) {
			const headers = { 'Content-Type': 'application/json' };
			const response = await fetch(`${address}api/${name}`, {
				method: 'POST',
				headers,
				body: JSON.stringify(request),
				signal,
			});
			if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
			const form = await response.formData();
			const models = await Promise.all(form.getAll('model').map(async (blob) => Buffer.from(await blob.arrayBuffer())));
			return { ...JSON.parse(form.get('report')), models };
		},
	};
	whenDone(server.close);
	return server;
}

/** `gltf-rig view` as a process of its own. Resolves once it has printed its first line. */
export async function spawnViewer(bin, args, options = {}) {
	const child = spawn(process.execPath, [bin, 'view', ...args], options);
	const viewer = { child, err: '', exit: once(child, 'close') };
	onTestFinished(() => child.kill());
	child.stderr.on('data', (text) => {
		viewer.err += text;
	});
	const [line] = await Promise.race([
		once(child.stdout, 'data'),
		viewer.exit.then(() => Promise.reject(new Error(viewer.err))),
	]);
	return Object.assign(viewer, { address: String(line).split('\n')[0] });
}

/** A scratch folder with copies of these fixtures. */
export function folderOf(...names) {
	const path = scratch();
	for (const name of names) copyFileSync(fixture(name), path(`${name}.glb`));
	return path;
}

/** As many editors save. */
export function saveByRename(path, content) {
	renameSync(save(`${path}.tmp`, content), path);
}

/** Pastes a command line into a shell in an empty folder, and returns the one file that it writes. */
export function paste(commandLine) {
	const cwd = scratch()();
	const env = { ...process.env, NODE: process.execPath, BIN };
	execFileSync('bash', ['-c', `gltf-rig() { "$NODE" "$BIN" "$@"; }\n${commandLine}`], { cwd, env, stdio: 'pipe' });
	const [name, ...others] = readdirSync(cwd);
	return { name, others, glb: readFileSync(join(cwd, name)) };
}
