// What holds for a whole file: its axes, its unit and its clock.
import { identity, type Matrix } from '../../../transforms/math/matrix.js';
import { FBX_TIME_UNIT } from './babylon.js';
import { childOf, numberOf, textOf, toNumber } from './container/records.js';
import type { FbxFile } from './fbx-file.js';
import { readProperties } from './fbx-object.js';

const NTSC = 1000 / 1001;
/** By `TimeMode`. The gap is for a rate that the file states itself. */
const FRAME_RATES = [
	0,
	120,
	100,
	60,
	50,
	48,
	30,
	30,
	30 * NTSC,
	30 * NTSC,
	25,
	24,
	1000,
	24 * NTSC,
	0,
	96,
	72,
	60 * NTSC,
	120 * NTSC,
];
const CUSTOM_RATE = 14;
const DEFAULT_RATE = 30;
/** Since the FBX SDK 2019.5, a file may count time in these ticks a second. */
const NEW_TICKS = 141_120_000;
const OLD_TICKS_DEFINITION = 127;

export interface Settings {
	/** Takes the file's axes to glTF's. It mirrors for a left-handed file. */
	axes: Matrix;
	/** Such as `+Z`. */
	upAxis: string;
	metresPerUnit: number;
	frameRate: number;
	ticksPerSecond: number;
}

export function readSettings(file: FbxFile): Settings {
	const properties = readProperties(file.record('GlobalSettings') ?? file.record('Objects', 'GlobalSettings'));
	const number = (name: string) => toNumber(properties.get(name)?.values[0]);
	const warn = (text: string) => file.warnings.addOnLine({}, 'FBX_UNIT_ASSUMED', text);

	let rows = ['Coord', 'Up', 'Front'].map((name, row) => ({
		axis: number(`${name}Axis`) ?? row,
		sign: (number(`${name}AxisSign`) ?? 1) < 0 ? -1 : 1,
	}));
	if (![0, 1, 2].every((wanted) => rows.some(({ axis }) => axis === wanted))) {
		warn("The file's three axes are not X, Y and Z in some order, so +Y is assumed to be up and +Z the front");
		rows = [0, 1, 2].map((axis) => ({ axis, sign: 1 }));
	}
	const axes = identity().fill(0, 0, 15);
	for (const [row, { axis, sign }] of rows.entries()) axes[axis * 4 + row] = sign;

	const centimetres = number('UnitScaleFactor') ?? 0;
	if (!(centimetres > 0)) warn('The file states no usable unit, so centimetres are assumed');

	const mode = number('TimeMode') ?? 0;
	const old = file.record('Version5', 'Settings', 'FrameRate');
	const rates = [
		mode === CUSTOM_RATE ? number('CustomFrameRate') : FRAME_RATES[mode],
		numberOf(old) ?? Number.parseFloat(textOf(old)),
	];
	const definition = numberOf(childOf(file.record('FBXHeaderExtension'), 'OtherFlags', 'TCDefinition'));
	const hasOldTicks = definition === undefined ? file.tree.version < 8000 : definition === OLD_TICKS_DEFINITION;
	return {
		axes,
		upAxis: `${rows[1].sign < 0 ? '-' : '+'}${'XYZ'[rows[1].axis]}`,
		metresPerUnit: (centimetres > 0 ? centimetres : 1) / 100,
		frameRate: rates.find((rate = 0) => rate > 0) ?? DEFAULT_RATE,
		ticksPerSecond: hasOldTicks ? FBX_TIME_UNIT : NEW_TICKS,
	};
}
