// Serves a fixed table of routes, to this machine's own browser only.
import { readdir, readFile } from 'node:fs/promises';
import type { IncomingMessage, RequestListener } from 'node:http';
import { createRequire } from 'node:module';
import { dirname, extname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { RigError } from '../../../extensions/diagnostics/rig-error.js';
import { JsonField } from '../../../extensions/json/json-field.js';
import { parseJson } from '../../codec/text.js';
import type { Handlers } from './calls.js';
import { describeError } from './read-model.js';

const MOST_REQUEST_BYTES = 1e6;
/** Any port, since a forwarded one differs from ours. A name that an attacker points at 127.0.0.1 is none of these. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

const TYPES: Record<string, string> = {
	'.html': 'text/html',
	'.js': 'text/javascript',
	'.css': 'text/css',
	'.svg': 'image/svg+xml',
	'.txt': 'text/plain',
	'.wasm': 'application/wasm',
};

const HEADERS = {
	// Textures are decoded from blobs, and the physics is WebAssembly.
	'Content-Security-Policy':
		"default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self' blob:; " +
		"connect-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
	'Cross-Origin-Resource-Policy': 'same-origin',
	'Cross-Origin-Opener-Policy': 'same-origin',
	'X-Content-Type-Options': 'nosniff',
	'Cache-Control': 'no-store',
};

/** The KTX2 transcoder compiles strings to functions. Its worker alone may do that, and may load or send nothing. */
const OWN_HEADERS: Record<string, Record<string, string>> = {
	'ktx2-worker.js': { 'Content-Security-Policy': "default-src 'none'; script-src 'unsafe-eval'" },
};

interface Reply {
	status: number;
	type: string;
	body: Uint8Array | string;
	headers?: Record<string, string>;
}

type Route = { method: 'GET' | 'POST'; answer(request: IncomingMessage, signal: AbortSignal): Reply | Promise<Reply> };

const refusal = (status: number, reason: string): Reply => ({ status, type: 'text/plain', body: `${reason}\n` });

/** The bundled page, which is in memory before any request is heard. */
async function assetRoutes(): Promise<[string, Route][]> {
	const folder = join(dirname(createRequire(import.meta.url).resolve('gltf-rig/package.json')), 'dist', 'viewer');
	const names = await readdir(folder).catch((cause) => {
		throw new RigError('FILE_UNREADABLE', 'the viewer is not built. Run "npm run build".', { file: folder, cause });
	});
	return Promise.all(
		names.map(async (name): Promise<[string, Route]> => {
			const body = await readFile(join(folder, name));
			const reply = { status: 200, type: TYPES[extname(name)], body, headers: OWN_HEADERS[name] };
			return [name === 'index.html' ? '/' : `/${name}`, { method: 'GET', answer: () => reply }];
		}),
	);
}

/** Calls run one at a time, so that none sees the files change under it. A tryout runs apart, in another process. */
function callRoutes(handlers: Handlers): [string, Route][] {
	let queue: Promise<unknown> = Promise.resolve();
	return Object.entries(handlers).map(([name, handle]) => {
		const answer = async (request: IncomingMessage, signal: AbortSignal): Promise<Reply> => {
			const { host, origin, 'sec-fetch-site': site = 'same-origin', 'content-type': type } = request.headers;
			if (site !== 'same-origin' || (origin !== undefined && origin !== `http://${host}`))
				return refusal(403, 'Only the viewer itself may ask this.');
			// No other site can send this type without asking first, and it is never told yes.
			if (type !== 'application/json') return refusal(415, 'The request must be JSON.');
			if (!(Number(request.headers['content-length']) <= MOST_REQUEST_BYTES))
				return refusal(413, 'The request must state a length of at most 1 MB.');
			const json = new JsonField(parseJson(await text(request)));
			const job = queue.then<Awaited<ReturnType<typeof handle>>>(() => handle(json, signal));
			if (name !== 'tryout') queue = job.catch(() => {});
			const { report, models } = await job;
			const form = new FormData();
			form.append('report', JSON.stringify(report));
			for (const model of models) form.append('model', new Blob([model]));
			const encoded = new Response(form);
			const body = new Uint8Array(await encoded.arrayBuffer());
			return { status: 200, type: encoded.headers.get('content-type') ?? '', body };
		};
		return [`/api/${name}`, { method: 'POST', answer }];
	});
}

export async function createListener(handlers: Handlers): Promise<RequestListener> {
	const routes = new Map([...(await assetRoutes()), ...callRoutes(handlers)]);
	const replyTo = async (request: IncomingMessage, signal: AbortSignal): Promise<Reply> => {
		if (!LOOPBACK_HOST.test(request.headers.host ?? '')) return refusal(403, 'The viewer serves this machine only.');
		const route = routes.get((request.url ?? '').split('?')[0]);
		if (!route) return refusal(404, 'There is nothing here.');
		if (route.method !== (request.method === 'HEAD' ? 'GET' : request.method))
			return refusal(405, `This takes ${route.method}.`);
		return route.answer(request, signal);
	};
	return async (request, response) => {
		const wanted = new AbortController();
		response.on('close', () => wanted.abort());
		const { status, type, body, headers } = await replyTo(request, wanted.signal).catch((error) =>
			refusal(error instanceof RigError ? 400 : 500, describeError(error)),
		);
		response.writeHead(status, {
			...HEADERS,
			...headers,
			'Content-Type': type.startsWith('text/') ? `${type}; charset=utf-8` : type,
		});
		response.end(body);
	};
}
