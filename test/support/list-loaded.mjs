// For `node --import`: as the process ends, prints each script that it compiled as a last line of JSON.
import { Session } from 'node:inspector';

process.on('exit', () => {
	const scripts = [];
	const session = new Session();
	session.connect();
	session.on('Debugger.scriptParsed', ({ params: { url, length } }) => scripts.push({ url, length }));
	session.post('Debugger.enable');
	console.log(JSON.stringify(scripts.filter(({ url }) => url.startsWith('file:'))));
});
