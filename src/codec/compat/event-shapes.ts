// Each change to a property copies an event with `{ ...event, target }`. While that line has seen four shapes of event
// or fewer, Node 20 makes a new hidden class for each copy. That is a third of the time of reading a file with many
// clips, and much of its garbage. Showing the line more shapes ends it, and changes nothing else.
import { Document } from '@gltf-transform/core';

const SHAPES = 8;
/** V8 takes note of shapes only once a function has run for a while. */
const EVENTS = 200;

let isDone = false;

/** Only the first call does anything. */
export function showManyShapesOfEvent(): void {
	if (isDone) return;
	isDone = true;
	const node = new Document().createNode();
	for (let count = 0; count < EVENTS; count++)
		node.dispatchEvent({ type: 'warm-up', [`shape${count % SHAPES}`]: true });
}
