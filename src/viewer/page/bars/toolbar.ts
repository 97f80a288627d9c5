import { button, byId, dropdown, fill } from '../dom.js';
import type { Driver } from '../driver.js';
import type { Overlay } from '../overlay.js';
import { listCameras } from '../scene/camera.js';
import type { Studio } from '../studio.js';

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
		f: keyed('Frame', 'F', () => studio.figure && camera.frame(viewport.boundsOf(studio.figure))),
		s: keyed('Skeleton', 'S', () => {
			overlay.isSkeletonOn = !overlay.isSkeletonOn;
		}),
		w: keyed('Wireframe', 'W', () => {
			viewport.isWireframe = !viewport.isWireframe;
		}),
		p: keyed('Run physics', 'P', () => void driver.toggle()),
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
		const all = [buttons.f, hasBones && buttons.s, buttons.w, nodes.length > 1 && select, ...physics];
		fill(byId('toolbar'), ...(figure ? all : []));
	});
	studio.on('draw', () => {
		buttons.s.ariaPressed = String(overlay.showsSkeleton);
		buttons.w.ariaPressed = String(viewport.isWireframe);
		buttons.p.ariaPressed = String(driver.isRunning);
		const index = cameras?.nodes.indexOf(camera.through) ?? 0;
		if (cameras && cameras.select.selectedIndex !== index) cameras.select.selectedIndex = index;
	});
	return buttons;
}
