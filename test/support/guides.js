// Follows a page of the manual as its reader does. It needs no test runner, since scripts/pictures.mjs uses it too.
//
// A block that is marked `sh` holds commands, and a `text` block right after it holds what they print. A block with
// `title="PATH"` is a file that the reader saves. A command that is meant to fail ends with `# exits with N`.
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const BLOCK = /^```(\w+)(?: title="(.+)")?\n([\s\S]*?)^```\n(?:\n```text\n([\s\S]*?)^```\n)?/gm;
/** Installing, and servers that run until they are stopped. The caller has prepared the folder, and opens the pages. */
const NOT_RUN = /^(npm (init|install|ci|test|pack)|npx (vite|gltf-rig view))\b/;
const NUMBER = /(\d+(?:\.\d+)?(?:e-\d+)?(?: [kM]?B\b)?)/;

const listCommands = (script) =>
	script
		.replaceAll('\\\n', '')
		.trim()
		.split(/\n| && /);
const splitWords = (command) => command.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ''));

/** The command line runs in this process, which saves a second for each command. */
async function run(command, folder, main) {
	if (!command.startsWith('npx gltf-rig ')) {
		const { status, stdout } = spawnSync('bash', ['-c', `exec 2>&1; ${command}`], { cwd: folder, encoding: 'utf8' });
		return { code: status, printed: stdout };
	}
	const before = process.cwd();
	let printed = '';
	const print = (text) => {
		printed += text;
	};
	process.chdir(folder);
	try {
		return { code: await main(splitWords(command).slice(2), { out: print, err: print }), printed };
	} finally {
		process.chdir(before);
	}
}

/** Sizes depend a little on the platform's zlib and PNG encoder, and figures near 0 on its rounding. */
function isSameNumber(first, second) {
	const [a, b] = [first, second].map(Number.parseFloat);
	const [unit, otherUnit] = [first, second].map((number) => number.split(' ')[1]);
	return unit === otherUnit && Math.abs(a - b) <= (unit ? 0.1 * Math.max(a, b) : 1e-6);
}

function isSameOutput(shown, printed) {
	const [a, b] = [shown, printed].map((text) => text.replace(/ +/g, ' ').split(NUMBER));
	return a.length === b.length && a.every((part, at) => (at % 2 ? isSameNumber(part, b[at]) : part === b[at]));
}

async function runScript(script, folder, main, isShown) {
	let output = '';
	for (const line of listCommands(script).filter((each) => !NOT_RUN.test(each))) {
		const [, command, wanted = 0] = /^(.*?)(?: +# exits with (\d))?(?: +#.*)?$/.exec(line);
		const { code, printed } = await run(command, folder, main);
		if (code !== Number(wanted)) throw new Error(`${command}\nexits with ${code}, not ${wanted}:\n${printed}`);
		if (!isShown && /^warning:/m.test(printed))
			throw new Error(`${command}\nwarns, and the page does not show it:\n${printed}`);
		output += printed;
	}
	return output;
}

/**
 * Saves the page's files and runs its commands in `folder`, with `main` as the command line.
 * Resolves to the page's text, with the real output wherever it shows another.
 */
export async function followGuide(text, folder, main) {
	let [result, end] = ['', 0];
	for (const { 0: block, 1: language, 2: title, 3: body, 4: shown, index } of text.matchAll(BLOCK)) {
		if (title) {
			mkdirSync(dirname(join(folder, title)), { recursive: true });
			writeFileSync(join(folder, title), body);
		}
		if (title || language !== 'sh') continue;
		const printed = await runScript(body, folder, main, shown !== undefined);
		if (shown === undefined || isSameOutput(shown, printed)) continue;
		result += `${text.slice(end, index)}\`\`\`sh\n${body}\`\`\`\n\n\`\`\`text\n${printed}\`\`\`\n`;
		end = index + block.length;
	}
	return result + text.slice(end);
}
