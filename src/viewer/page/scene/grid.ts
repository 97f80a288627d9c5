import { BufferGeometry, Float32BufferAttribute, LineBasicMaterial, LineSegments } from 'three';

const CELLS = 14;

/** A floor of unit cells that fades towards its rim. */
export function createGrid(): LineSegments {
	const positions: number[] = [];
	const colours: number[] = [];
	for (let line = -CELLS; line <= CELLS; line++) {
		for (let cell = -CELLS; cell < CELLS; cell++) {
			const ends = [cell, line, cell + 1, line, line, cell, line, cell + 1];
			for (let at = 0; at < ends.length; at += 2) {
				const [x, z] = ends.slice(at);
				positions.push(x, 0, z);
				colours.push(1, 1, 1, 0.16 * Math.max(0, 1 - Math.hypot(x, z) / CELLS));
			}
		}
	}
	const geometry = new BufferGeometry()
		.setAttribute('position', new Float32BufferAttribute(positions, 3))
		.setAttribute('color', new Float32BufferAttribute(colours, 4));
	return new LineSegments(
		geometry,
		new LineBasicMaterial({ vertexColors: true, transparent: true, depthWrite: false }),
	);
}
