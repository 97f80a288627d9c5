import { Box3, Color, Group, Raycaster, Scene, Vector2, Vector3, WebGLRenderer } from 'three';
import { Camera } from './camera.js';
import type { Figure } from './figure.js';
import { createGrid } from './grid.js';
import { addLight } from './light.js';
import { WIRE_LAYER } from './surface.js';

const BACKGROUND = 0x30343c;
/** A press that moves further than this, in pixels, is a drag and no click. */
const CLICK_REACH = 4;

/** The canvas, its light and its floor. */
export class Viewport {
	readonly camera: Camera;
	/** What is drawn besides the figure. */
	readonly overlays = new Group();
	/** Of the figure, when it was loaded. */
	bounds = new Box3(new Vector3(-1, 0, -1), new Vector3(1, 1, 1));
	isWireframe = false;
	private readonly renderer: WebGLRenderer;
	private readonly scene = new Scene();
	private readonly stage = new Group();
	private readonly grid = createGrid();
	/** Where the grid lies until the camera follows a character away. */
	private readonly gridHome = new Vector3();
	/** Dims the viewer's own light, so that a file's lights can be seen, or brings it back. */
	readonly dimLight: (isDim: boolean) => void;

	constructor(
		readonly canvas: HTMLCanvasElement,
		onChange: () => void,
	) {
		// The kept buffer lets the picture be read back.
		this.renderer = new WebGLRenderer({ canvas, antialias: true, preserveDrawingBuffer: true });
		this.renderer.autoClear = false;
		this.renderer.setClearColor(new Color(BACKGROUND));
		this.camera = new Camera(canvas, onChange);
		this.dimLight = addLight(this.scene, this.camera.lens);
		this.scene.add(this.stage, this.grid);
		this.resize();
		new ResizeObserver(onChange).observe(canvas);
		canvas.addEventListener('webglcontextrestored', onChange);
	}

	/** The diagonal of the figure's box. */
	get size(): number {
		return this.bounds.min.distanceTo(this.bounds.max);
	}

	get floor(): number {
		return this.gridHome.y;
	}

	/** The figure must be in its rest pose. */
	show(figure: Figure | undefined, isNew: boolean): void {
		this.stage.clear();
		this.overlays.visible = Boolean(figure);
		if (!figure) return;
		this.stage.add(figure.group);
		figure.update();
		this.bounds = this.boundsOf(figure);
		this.resize();
		this.camera.take(figure, this.bounds, isNew);
		this.camera.update(0);
		// A scene has a ground of its own.
		this.grid.visible = !figure.hasPhysics;
		if (!isNew) return;
		const cell = 10 ** Math.round(Math.log10(this.size / 8));
		const { x, z } = this.bounds.getCenter(new Vector3()).divideScalar(cell).round().multiplyScalar(cell);
		// A motion file's rest pose often has its hips at the origin, while its clips stand on the floor there.
		const isMotion = figure.surfaces.length === 0 && figure.model.clips.length > 0;
		const lowest = isMotion ? 0 : this.bounds.min.y;
		this.gridHome.set(x, Math.min(lowest, lowest < this.size ? 0 : Infinity) - this.size / 1000, z);
		this.grid.scale.setScalar(cell);
	}

	/** Draws another figure in the same view. */
	substitute(figure: Figure): void {
		this.stage.clear().add(figure.group);
	}

	/** Never empty or a point, so that there is always something to frame. */
	boundsOf(figure: Figure): Box3 {
		const box = figure.bounds();
		if (box.isEmpty()) box.setFromPoints(figure.bones.map((node) => figure.positionOf(node)));
		if (box.isEmpty()) box.expandByPoint(new Vector3());
		return box.min.equals(box.max) ? box.expandByScalar(0.5) : box;
	}

	/** Fits the camera to the canvas and to the pose. What is projected after it agrees with the next picture. */
	prepare(seconds: number): void {
		this.resize();
		this.camera.update(seconds);
		// The grid keeps up in whole cells, so that its lines stand still.
		const { position, scale } = this.grid;
		position.copy(this.camera.shift).setY(0).divide(scale).round().multiply(scale).add(this.gridHome);
	}

	draw(): void {
		const { renderer, scene, camera } = this;
		renderer.clear();
		camera.lens.layers[this.isWireframe ? 'enable' : 'disable'](WIRE_LAYER);
		renderer.render(scene, camera.lens);
		// Bones and markers are seen through the model.
		renderer.clearDepth();
		renderer.render(this.overlays, camera.lens);
	}

	/** In CSS pixels from the top left. Undefined behind the camera. */
	project(point: Vector3): Vector2 | undefined {
		const { x, y, z } = point.clone().project(this.camera.lens);
		const { clientWidth, clientHeight } = this.canvas;
		return Math.abs(z) <= 1 ? new Vector2(((x + 1) / 2) * clientWidth, ((1 - y) / 2) * clientHeight) : undefined;
	}

	pixelOf({ clientX, clientY }: MouseEvent): Vector2 {
		const { left, top } = this.canvas.getBoundingClientRect();
		return new Vector2(clientX - left, clientY - top);
	}

	rayThrough({ x, y }: Vector2): Raycaster {
		const { clientWidth, clientHeight } = this.canvas;
		const caster = new Raycaster();
		caster.setFromCamera(new Vector2((2 * x) / clientWidth - 1, 1 - (2 * y) / clientHeight), this.camera.lens);
		return caster;
	}

	onClick(listener: (pixel: Vector2) => void): void {
		let pressed = new Vector2();
		this.canvas.addEventListener('pointerdown', (event) => {
			pressed = this.pixelOf(event);
		});
		this.canvas.addEventListener('click', (event) => {
			if (pressed.distanceTo(this.pixelOf(event)) <= CLICK_REACH) listener(pressed);
		});
	}

	private resize(): void {
		const { canvas, renderer, camera } = this;
		const ratio = Math.min(2, devicePixelRatio);
		const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * ratio) || 1);
		if (canvas.width !== width || canvas.height !== height) renderer.setSize(width, height, false);
		camera.lens.aspect = width / height;
	}
}
