// Starts headless Chromium. WebGL runs in software, so it needs no graphics card.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'chrome.exe'];

function findChromium() {
	const candidates = NAMES.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
	const found = process.env.RIG_CHROMIUM ?? candidates.find(existsSync);
	if (!found) throw new Error('The browser tests need Chromium on PATH, or its path in RIG_CHROMIUM.');
	return found;
}

export function launchChromium(flags = []) {
	// Without the third, the emulated graphics card would also composite the page, which costs more than the model.
	const graphics = ['--enable-unsafe-swiftshader', '--use-angle=swiftshader', '--disable-gpu-compositing'];
	const args = [...graphics, '--disable-quic', ...flags];
	return chromium.launch({ executablePath: findChromium(), args });
}
