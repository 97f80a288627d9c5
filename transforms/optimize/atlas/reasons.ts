/** Why a material does not share an atlas, as the end of a sentence about it. */
export const APART_REASONS = {
	// Whatever the other materials are
	kept: 'it is used only by nodes that must be kept',
	'avatar-part': 'a gl_avatar content file may find it by name, and give it other textures',
	'body-ids': 'it has a body-id texture, which needs its original UVs',
	named: 'an extension names it, and may change or replace it at run time',
	variants: 'it is switched by material variants',
	'unknown-extension': 'it has an extension that may read its maps or UVs in another way',
	'not-triangles': 'it draws points or lines',
	morphed: 'morph targets change its UVs or vertex colours',
	'image-format': 'it has an image that is not PNG, JPEG, WebP or AVIF',
	'no-uvs': 'it has a map, and a primitive that lacks usable UVs for it',
	'mixed-uvs': 'its maps use different UV sets',
	tiling: 'its UVs tile',
	blended: 'it is blended',

	// Beside the others
	extensions: 'its material extensions differ',
	alpha: 'its alpha cutoff differs, and cannot go into a map',
	sides: 'its back faces must stay culled, or stay drawn',
	tangents: 'its normal map has tangents where another has none, or the reverse',
	filters: 'its maps are filtered in another way',
	'no-room': 'the atlas would be too large',
	alone: 'no other material can share an atlas',
} as const;

/**
 * Why a material was not packed into an atlas.
 *
 * @useDeclaredType
 */
export type ApartReason = keyof typeof APART_REASONS;
