// Reads back what the page's own vertex shaders give, by WebGL's transform feedback. The page knows nothing of it.
import { Matrix4, Vector3 } from 'three';

/** Runs in the page. Every program that is linked after it hands out its position, and its normal if it has one. */
function tapWebGl() {
	if ('uploaded' in window) return;
	window.uploaded = 0;
	const { prototype } = WebGL2RenderingContext;
	const { linkProgram, drawArrays } = prototype;
	const strides = new WeakMap();
	prototype.linkProgram = function (program) {
		const source = this.getShaderSource(this.getAttachedShaders(program)[0]);
		const hasNormal = source.includes('varying vec3 vNormal') && !source.includes('#define FLAT_SHADED');
		this.transformFeedbackVaryings(
			program,
			['gl_Position', ...(hasNormal ? ['vNormal'] : [])],
			this.INTERLEAVED_ATTRIBS,
		);
		strides.set(program, hasNormal ? 7 : 4);
		linkProgram.call(this, program);
	};
	function capture(gl) {
		const program = gl.getParameter(gl.CURRENT_PROGRAM);
		const stride = strides.get(program);
		if (!stride) return;
		const uniform = (name) => {
			const place = gl.getUniformLocation(program, name);
			return place && [...gl.getUniform(program, place)];
		};
		const bound = gl.getParameter(gl.ARRAY_BUFFER_BINDING);
		const positions = gl.getAttribLocation(program, 'position');
		gl.bindBuffer(gl.ARRAY_BUFFER, gl.getVertexAttrib(positions, gl.VERTEX_ATTRIB_ARRAY_BUFFER_BINDING));
		const count = gl.getBufferParameter(gl.ARRAY_BUFFER, gl.BUFFER_SIZE) / 12;
		gl.bindBuffer(gl.ARRAY_BUFFER, bound);
		const [buffer, numbers] = [gl.createBuffer(), new Float32Array(count * stride)];
		gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
		gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, numbers.byteLength, gl.STATIC_READ);
		gl.enable(gl.RASTERIZER_DISCARD);
		gl.beginTransformFeedback(gl.POINTS);
		drawArrays.call(gl, gl.POINTS, 0, count);
		gl.endTransformFeedback();
		gl.disable(gl.RASTERIZER_DISCARD);
		gl.getBufferSubData(gl.TRANSFORM_FEEDBACK_BUFFER, 0, numbers);
		gl.deleteBuffer(buffer);
		const matrices = { projection: uniform('projectionMatrix'), view: uniform('modelViewMatrix') };
		return { count, stride, numbers: JSON.stringify([...numbers]), ...matrices };
	}
	for (const name of ['drawArrays', 'drawElements']) {
		const draw = prototype[name];
		prototype[name] = function (mode, ...rest) {
			draw.call(this, mode, ...rest);
			const captured = window.tapped && capture(this);
			if (captured) window.tapped.push({ ...captured, mode, corners: name === 'drawArrays' ? rest[1] : rest[0] });
		};
	}
	const { bufferData, bufferSubData, texSubImage2D } = prototype;
	for (const upload of [bufferData, bufferSubData, texSubImage2D]) {
		prototype[upload.name] = function (...args) {
			window.uploaded += args.find(ArrayBuffer.isView)?.byteLength ?? 0;
			upload.apply(this, args);
		};
	}
}

export class ReadBack {
	/** Only models that are opened after it can be read. */
	static async tap(viewer) {
		await viewer.page.evaluate(tapWebGl);
		return Object.assign(new ReadBack(), { page: viewer.page });
	}

	/**
	 * The last draw call of each mesh and mode that `action` causes, with its vertices in world space, and where they
	 * are on the screen, from -1 to 1. A mesh is known by its `count` of vertices. `anchor` is the count of one that
	 * is drawn with no transform, as a skin is, and so gives the camera's.
	 */
	async during(action, anchor) {
		await this.page.evaluate(() => Object.assign(window, { tapped: [], uploaded: 0 }) && undefined);
		await action();
		const [draws, uploaded] = await this.page.evaluate(() => {
			const last = new Map(window.tapped.map((draw) => [`${draw.count} ${draw.mode}`, draw]));
			window.tapped = undefined;
			return [[...last.values()], window.uploaded];
		});
		const { view } = draws.find(({ count }) => count === anchor) ?? draws[0];
		const toWorld = new Matrix4().fromArray(view).invert();
		return { draws: draws.map((draw) => this.decode(draw, toWorld)), uploaded };
	}

	decode({ count, stride, numbers: text, projection, mode, corners }, toWorld) {
		const numbers = JSON.parse(text);
		const each = (read) =>
			Array.from({ length: count }, (_, k) => read(...numbers.slice(k * stride, (k + 1) * stride)));
		return {
			count,
			mode,
			corners,
			screen: each((x, y, _, w) => [x / w, y / w]),
			positions: each((x, y, _, w) => new Vector3(x / projection[0], y / projection[5], -w).applyMatrix4(toWorld)),
			normals: stride > 4 ? each((...all) => new Vector3(...all.slice(4)).transformDirection(toWorld)) : undefined,
		};
	}
}
