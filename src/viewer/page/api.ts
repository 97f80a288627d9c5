import type { Answer, Calls } from '../shared/protocol.js';

/** Asks the server. Rejects if it has stopped, or refuses. `signal` ends the work that was asked for. */
export async function call<Call extends keyof Calls>(
	name: Call,
	request: Calls[Call]['request'],
	signal?: AbortSignal,
): Promise<Answer<Call>> {
	const response = await fetch(`api/${name}`, {
		method: 'POST',
		headers: { 'Content-Type': 'application/json' },
		body: JSON.stringify(request),
		signal,
	}).catch((cause) => {
		throw new Error('The viewer has stopped. Start "gltf-rig view" again.', { cause });
	});
	if (!response.ok) throw new Error(await response.text());
	const form = await response.formData();
	const files = form.getAll('model') as File[];
	return {
		report: JSON.parse(form.get('report') as string),
		models: await Promise.all(files.map(async (file) => new Uint8Array(await file.arrayBuffer()))),
	};
}
