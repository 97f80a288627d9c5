import { messageOf } from '../../../extensions/diagnostics/rig-error.js';
import { followAddressBar } from './address/address-bar.js';
import { AppearanceControls } from './bars/appearance.js';
import { ExportBar } from './bars/export.js';
import { addFileBars } from './bars/files.js';
import { addToolbar } from './bars/toolbar.js';
import { addTransport } from './bars/transport.js';
import { byId, fill, paragraph } from './dom.js';
import { Driver } from './driver.js';
import { addKeys } from './keys.js';
import { Overlay } from './overlay.js';
import { ArticulationsPanel } from './panels/articulations.js';
import { CheckPanel } from './panels/check.js';
import { ComparePanel } from './panels/compare.js';
import { Tabs } from './panels/tabs.js';
import { WardrobePanel } from './panels/wardrobe.js';
import { WeightsPanel } from './panels/weights.js';
import { Studio } from './studio.js';
import { FitPanel } from './tryouts/fit.js';
import { OptimizePanel } from './tryouts/optimize.js';
import { RetargetPanel } from './tryouts/retarget.js';

function start(): void {
	const studio = new Studio();
	addFileBars(studio);
	addTransport(studio);
	const appearance = new AppearanceControls(studio, () => (studio.tryout ? studio.choose() : tabs.rebuild()));
	const tabs: Tabs = new Tabs(studio);
	const check: CheckPanel = new CheckPanel(studio, () => tabs.active === check && tabs.rebuild());
	tabs.add(
		new ComparePanel(studio),
		new WardrobePanel(studio),
		new ArticulationsPanel(studio),
		check,
		// After one that every model has, so that none opens as a heat map or runs a command unasked.
		new WeightsPanel(studio),
		new FitPanel(studio),
		new RetargetPanel(studio),
		new OptimizePanel(studio),
	);
	new ExportBar(studio);
	addKeys(studio, addToolbar(studio, new Overlay(studio, tabs), new Driver(studio)));
	studio.on('load', () => appearance.appendTo(byId('toolbar')));
	followAddressBar(studio);
	void studio.session.watch();
}

try {
	start();
} catch (error) {
	fill(byId('problems'), paragraph('error', `The viewer needs WebGL 2, and cannot start: ${messageOf(error)}`));
	document.body.dataset.state = 'ready';
}
