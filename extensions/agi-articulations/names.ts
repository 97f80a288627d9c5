// The words that the extension has in a file, for readers with a document and without one.

export const AGI_ARTICULATIONS = 'AGI_articulations';

export const STAGE_TYPES = [
	'xTranslate',
	'yTranslate',
	'zTranslate',
	'xRotate',
	'yRotate',
	'zRotate',
	'xScale',
	'yScale',
	'zScale',
	'uniformScale',
] as const;

/**
 * What a stage does to its node. Rotations are in degrees, counter-clockwise about the node's own axis.
 *
 * @useDeclaredType
 */
export type StageType = (typeof STAGE_TYPES)[number];
