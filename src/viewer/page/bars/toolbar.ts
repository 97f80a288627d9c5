import { button, byId, dropdown, fill } from '../dom.js';
import type { Driver } from '../driver.js';
import type { Overlay } from '../overlay.js';
import { listCameras } from '../scene/camera.js';
import type { Studio } from '../studio.js';

const PHYSICS_ACTIONS = { stopped: 'Run physics', running: 'Pause physics', paused: 'Resume physics' };

/** The buttons over the picture. Each has a key, which its tooltip names. */
export function addToolbar(studio: Studio, overlay: Overlay, driver: Driver): Record<string, HTMLButtonElement> {
	const { viewport } = studio;
	const { camera } = viewport;
	const keyed = (text: string, key: string, action: () => void) => {
		const onclick = () => {
			action();
			studio.repose();
		};
		return button(text, onclick, { title: `${text} (${key})`, ariaKeyShortcuts: key });
	};
	const buttons = {
		f: keyed('Frame', 'F', () => {
			const { figure, selected, tryout } = studio;
			if (!figure) return;
			const all = viewport.boundsOf(figure).union(viewport.boundsOf(tryout?.beside ?? figure));
			camera.frameNext(figure.bounds(selected), all);
		}),
		c: keyed('Follow', 'C', () => {
			camera.isFollowing = !camera.isFollowing;
		}),
		s: keyed('Skeleton', 'S', () => {
			overlay.isSkeletonOn = !overlay.isSkeletonOn;
		}),
		w: keyed('Wireframe', 'W', () => {
			viewport.isWireframe = !viewport.isWireframe;
		}),
		p: keyed(PHYSICS_ACTIONS.stopped, 'P', () => driver.toggle()),
		r: keyed('Reset physics', 'R', () => driver.reset()),
	};
	studio.address.keepField('skeleton', overlay, 'isSkeletonOn', [false, true]);
	studio.address.keepField('wireframe', viewport, 'isWireframe', [false, true]);
	let cameras: { nodes: number[]; select: HTMLSelectElement } | undefined;

	studio.on('load', () => {
		const { figure } = studio;
		const nodes = [-1, ...(figure ? listCameras(figure) : [])];
		const named = nodes.map((node) => [node, node < 0 ? 'Orbit' : `Through ${figure?.nameOf(node)}`] as const);
		const select = dropdown('Camera', named, camera.through, (node) => {
			camera.through = node;
			studio.redraw();
		});
		cameras = { nodes, select };
		const hasBones = Boolean(figure?.bones.length);
		const physics = figure?.hasPhysics && studio.session.shown ? [buttons.p, buttons.r] : [];
		const canTravel = studio.player.clips.length > 0 && !figure?.hasPhysics;
		const all = [
			buttons.f,
			canTravel && buttons.c,
			hasBones && buttons.s,
			buttons.w,
			nodes.length > 1 && select,
			...physics,
		];
		fill(byId('toolbar'), ...(figure ? all : []));
	});
	studio.on('draw', () => {
		buttons.s.ariaPressed = String(overlay.showsSkeleton);
		buttons.w.ariaPressed = String(viewport.isWireframe);
		buttons.c.ariaPressed = String(camera.isFollowing);
		const action = PHYSICS_ACTIONS[driver.state];
		if (buttons.p.textContent !== action) Object.assign(buttons.p, { textContent: action, title: `${action} (P)` });
		const index = cameras?.nodes.indexOf(camera.through) ?? 0;
		if (cameras && cameras.select.selectedIndex !== index) cameras.select.selectedIndex = index;
	});
	return buttons;
}
