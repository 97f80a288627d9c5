import { RigError } from '../../../../extensions/diagnostics/rig-error.js';
import type { Work } from '../../../../transforms/base/work.js';
import { checkLimit, LIMITS } from '../../../codec/limits.js';
import { decodeText, encodingOf, isLfsPointer, LFS_REASON } from '../../../codec/text.js';
import { isLegacyDocument, type Tree, upgradeLegacyDocument } from '../babylon.js';
import { parseAscii } from './parse-ascii.js';
import { parseBinary } from './parse-binary.js';
import { childOf, interpret, numberOf } from './records.js';

const MAGIC = 'Kaydara FBX Binary  \0';
const HEAD_BYTES = 4096;
const STARTS_AS_RECORDS = /^(\s|;[^\r\n]*[\r\n])*(;[^\r\n]*$|\w+[ \t]*:)/;

export interface ParsedFbx extends Tree {
	isBinary: boolean;
}

/** The tree of records of a binary or ASCII file. Files from before version 6000 get the layout of that version. */
export function* parseFbx(bytes: Uint8Array): Work<ParsedFbx> {
	checkLimit(bytes.length, LIMITS.fileBytes, 'bytes');
	if (bytes.length === 0) throw new RigError('FILE_MALFORMED', 'is empty.');
	if (isLfsPointer(bytes)) throw new RigError('FILE_MALFORMED', LFS_REASON);
	const isBinary = MAGIC.startsWith(String.fromCharCode(...bytes.subarray(0, MAGIC.length)));
	const tree = isBinary ? yield* parseBinary(bytes) : yield* parseText(bytes);
	if (isLegacyDocument(tree)) return { ...interpret(() => upgradeLegacyDocument(tree)), isBinary };
	const missing = ['Objects', 'Connections'].find((name) => !childOf({ children: tree.nodes }, name));
	if (!missing) return { ...tree, isBinary };
	const reason = `has no "${missing}" record: the file is cut short, or is not FBX. Copy or export it again.`;
	throw new RigError('FILE_MALFORMED', reason);
}

function* parseText(bytes: Uint8Array): Work<Tree> {
	const encoding = encodingOf(bytes);
	const head = new TextDecoder(encoding).decode(bytes.subarray(0, HEAD_BYTES));
	if (head.startsWith(MAGIC.slice(0, -3))) {
		const reason =
			'byte 18: its header is damaged, as when a binary file is saved or sent as text. Copy or export it again.';
		throw new RigError('FILE_MALFORMED', reason);
	}
	if (!STARTS_AS_RECORDS.test(head)) throw new RigError('FILE_MALFORMED', 'is neither binary nor ASCII FBX.');
	const nodes = yield* parseAscii(encoding === 'utf-8' ? bytes : new TextEncoder().encode(decodeText(bytes).text));
	const [, major = 7, minor = 4] = /;\s*FBX (\d)\.(\d)/.exec(head) ?? [];
	const stated = numberOf(childOf({ children: nodes }, 'FBXHeaderExtension', 'FBXVersion'));
	return { nodes, version: stated ?? Number(major) * 1000 + Number(minor) * 100 };
}
