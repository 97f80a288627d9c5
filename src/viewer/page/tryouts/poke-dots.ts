// It is loaded on demand, since it brings the code of `fit` into the page.
import { BufferAttribute, BufferGeometry, Points, PointsMaterial, Vector3 } from 'three';
import { percent } from '../../../../transforms/fit/describe-poke-through.js';
import { type DressedOutfit, outfitOfAvatar } from '../../../../transforms/fit/outfits.js';
import { type Poke, PokeProbe } from '../../../../transforms/fit/poke-probe.js';
import { thin } from '../../../../transforms/measure/instants.js';
import type { Instance } from '../../../../transforms/rig/snapshot.js';
import type { Figure } from '../scene/figure.js';
import type { Markers } from '../scene/markers.js';
import type { Viewport } from '../scene/viewport.js';

/** While a clip plays, measuring takes no more than one part in this many of the time. */
const TIME_SHARE = 3;
/** The spots that are tried for the ring. */
const MOST_RINGED = 100;

const DOT = { color: 0xff2a1a, sizeAttenuation: false, toneMapped: false };
const SEEN = new PointsMaterial({ ...DOT, size: 5 });
const SEEN_THROUGH = new PointsMaterial({ ...DOT, size: 3, transparent: true, opacity: 0.3 });
// A dot lies on the skin, which would hide half of it. So it is drawn a little nearer, in the same place.
SEEN.onBeforeCompile = (shader) => {
	const nearer = 'gl_Position = projectionMatrix * vec4(mvPosition.xyz * .997, 1.);';
	shader.vertexShader = shader.vertexShader.replace('#include <project_vertex>', `$&\n${nearer}`);
};

/** A dot for each spot of the skin that pokes through now. It measures the spots that the command did, with its code. */
export class PokeDots {
	private readonly probe: PokeProbe;
	private readonly geometry = new BufferGeometry();
	private readonly objects = [SEEN, SEEN_THROUGH].map((material) => new Points(this.geometry, material));
	private readonly positions: BufferAttribute;
	private poking: number[] = [];
	private poke: Poke = { share: 0, joint: null };
	private ringed?: number;
	private restsUntil = 0;

	/** `body` is the command's option. */
	static async create(figure: Figure, body: string[] | undefined, covered: number[]): Promise<PokeDots> {
		return new PokeDots(figure, await outfitOfAvatar(figure.document, body), covered);
	}

	private constructor(
		private readonly figure: Figure,
		private readonly outfit: DressedOutfit,
		private readonly covered: number[],
	) {
		this.probe = new PokeProbe(outfit);
		this.positions = new BufferAttribute(new Float32Array(3 * covered.length), 3);
		this.geometry.setAttribute('position', this.positions);
		for (const object of this.objects) object.frustumCulled = false;
	}

	addTo(viewport: Viewport): this {
		this.figure.group.add(this.objects[0]);
		viewport.overlays.add(this.objects[1]);
		return this;
	}

	isSkin({ node, primitive }: Instance): boolean {
		return this.outfit.body.assembly.parts.some(
			({ instance }) => instance.node === node && instance.primitive === primitive,
		);
	}

	/** `clip` is an index, or -1 for the rest pose. Between two measurements of a playing clip, the dots move with the skin. */
	update(clip: number, time: number, isPlaying = false): Poke {
		const { probe, covered, positions } = this;
		const start = performance.now();
		probe.pose(this.outfit.body.model.clips[clip], time);
		if (!isPlaying || start >= this.restsUntil) {
			this.poking = probe.listPoking(covered);
			this.poke = probe.summarise(this.poking, covered.length);
			this.ringed = this.findMiddle();
			this.restsUntil = start + TIME_SHARE * (performance.now() - start);
		}
		for (let dot = 0; dot < this.poking.length; dot++) positions.array.set(probe.positionOf(this.poking[dot]), 3 * dot);
		positions.needsUpdate = true;
		this.geometry.setDrawRange(0, this.poking.length);
		return this.poke;
	}

	mark(markers: Markers): void {
		const { ringed, poke } = this;
		if (ringed !== undefined) markers.pin(this.positionOf(ringed), `${percent(poke.share)}, mostly on ${poke.joint}`);
	}

	dispose(): void {
		for (const object of this.objects) object.removeFromParent();
		this.geometry.dispose();
	}

	private positionOf(spot: number): Vector3 {
		return new Vector3().fromArray(this.probe.positionOf(spot));
	}

	/** Of the spots on the joint that most are on, the one that is nearest to the others. */
	private findMiddle(): number | undefined {
		const own = thin(this.poking, MOST_RINGED).filter(
			(spot) => this.probe.summarise([spot], 1).joint === this.poke.joint,
		);
		const points = own.map((spot) => this.positionOf(spot));
		// Roots, so that of two patches it is the middle of the larger, and no point between them.
		const spreads = points.map((point) => points.reduce((sum, other) => sum + Math.sqrt(point.distanceTo(other)), 0));
		return own[spreads.indexOf(Math.min(...spreads))];
	}
}
