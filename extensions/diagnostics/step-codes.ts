import type { CodeGroups } from './code-table.js';

/** The warnings and notes of the transforms, and of extensions when they are written. */
export const STEP_CODES = {
	'Any step': {
		DEVIATION: [
			'A step moved the vertices of a mesh. The message gives the measured distance.',
			'Decide whether the distance is acceptable. `--max-deviation` turns a larger one into an error.',
		],
		DEVIATION_UNMEASURED: [
			'A step changed a mesh, and the change could not be measured.',
			'Inspect the result. If the mesh is in a content file, merge it with its skeleton file first.',
		],
		GLTF_TRANSFORM: [
			'glTF-Transform, or a third-party transform, logged a message.',
			'See the documentation of that transform.',
		],
	},
	'Skins and weights': {
		VERTEX_UNWEIGHTED: [
			'Some vertices had no weight, so they now follow the joint in their first slot.',
			'Paint weights for those vertices, and export again.',
		],
		SKIN_DATA_DROPPED: [
			'Two skins were joined, and the extras or extensions of one replaced those of the other.',
			'If you need both, give them different keys in the source.',
		],
		SCENE_GAINS_OBJECTS: [
			'The joints of a skin were given a common root, so a scene now shows objects that it did not show before.',
			'Put all the joints of the skin under one root in the source.',
		],
		SCENE_STAYS_INVALID: [
			'A scene has a skinned mesh but not its joints, and adding the joints would add other objects too.',
			'Put the mesh and its armature in the same scene, and export again.',
		],
		JOINT_LIST_WITHDRAWN: [
			'A gl_avatar joint list is no longer exposed, because its skin now has different joints.',
			'Merge the content files before making the skins strict, as `build` does.',
		],
		MESH_COPY_UNREFERENCED: [
			'A mesh or material was copied for some of its users, and an extension refers only to the original.',
			'Check what the extension controls. If needed, give each user its own mesh or material in the source.',
		],
		STRICT_TAG_DROPPED: [
			'`KHR_skin_strict` was not written, because a skin breaks one of its rules.',
			'Run `strict` on the output.',
		],
	},
	'Merging avatars': {
		NO_BODY_IDS: [
			'A content file hides body parts, but no file has a body-id texture, so nothing is hidden.',
			'Make the skeleton file with `split --body-ids auto`.',
		],
		BODY_ID_ABSENT: [
			'A content file hides a body id that does not occur in the body-id texture.',
			'Check that the content was made for this skeleton file, or split it again with other `--hides`.',
		],
		VARIANT_NOT_MASKED: [
			'A material variant of the body uses different UVs from the body-id texture, so it shows the hidden parts.',
			'Give the variant its own body-id texture.',
		],
		CONTENT_WITHOUT_SKELETON: [
			'The first input is a gl_avatar content file, so the output is still a content file.',
			'To build an avatar, give the skeleton file first.',
		],
		BONE_MAP_UNUSED: [
			'An entry of the bone map matches no bone.',
			'Correct the name, or remove the entry. `inspect` lists the joints.',
		],
		ROOT_EXTRAS_DROPPED: [
			'Extras on the root of a content file were dropped, because an earlier file has the same keys.',
			'Rename the keys, or move the extras to a node.',
		],
		ROOT_EXTENSION_DROPPED: [
			'A root extension of a merged file was dropped, because an earlier file has the same extension.',
			'Put the data that you need in the first file.',
		],
		DEFINITION_RENAMED: [
			'An articulation, solar panel group, graph event or VRM 0 material was renamed, because its name was taken.',
			'Use the new name in your application, or make the names unique in the sources.',
		],
		OFFSTAGE_OBJECTS_DROPPED: [
			'Objects outside the default scene of a content file were dropped.',
			'If you need them, move them into the default scene.',
		],
		BONE_DATA_DROPPED: [
			"A garment's bones were replaced by the body's, and their extras and extensions were dropped.",
			"If you need that data, put it on the body's bones.",
		],
		BODY_CHANNELS_DROPPED: [
			"Channels of a garment's clips that animate the body's bones were dropped.",
			'To play those clips on the body, use `clips add`.',
		],
		BONE_TWIST_GUESSED: [
			"A garment's bones differ from the body's in both axes and pose, so their twist had to be guessed.",
			'Export the garment and the body in the same pose.',
		],
		BONES_GUESSED: [
			'Some bones of a garment were matched by humanoid role, position or shape, because their names did not match.',
			'Check the result. `--bone-map` overrides a match.',
		],
		JOINTS_APART: [
			"A garment's joints are far from the matching joints of the body, so its mesh is stretched.",
			'Use `fit --from-body` to adapt it to this body, or correct the matches with `--bone-map`.',
		],
		GRAFT_ON_BODY_BONE: [
			'An unmatched bone of a garment coincides with a bone of the body, but will not follow it.',
			'Match the two with `--bone-map`, or map the bone to `null` to keep it separate.',
		],
		GARMENT_UNSKINNED: [
			'A mesh is on the body but is neither skinned nor parented to a bone, so it will not move.',
			'Give it weights with `fit`, or attach it to a bone with `--attach`.',
		],
		ATTACHED_TO_BONE: [
			'The skeleton file does not expose the attachment node that a content file needs, so the bone of that name was used.',
			'Nothing, if the bone is right. Otherwise expose the node with `split --place`.',
		],
		MORPH_OVERRIDDEN: [
			'A morph weight was set on a mesh whose weights are also driven by a clip, an expression or a behaviour graph.',
			'Remove the weight from that animation, or set it at run time.',
		],
	},
	'Splitting avatars': {
		NOTHING_TO_SPLIT: [
			'No part was named or found, so only the skeleton file was written.',
			'Name the parts with `--part`, or pass `--skeleton-only`.',
		],
		SKELETON_EXTENDED: [
			'The content needs bones or names that the given skeleton file does not expose.',
			'Use the content with the new skeleton file that was written beside it.',
		],
		PART_OFFSTAGE: [
			'A part is outside the default scene of the input, but will be visible when its content file is worn.',
			'Nothing, if that is intended. Otherwise leave it out of `--part`.',
		],
		PART_MATERIAL_REFERENCED: [
			"A root extension refers to a part's node, mesh or material, and that reference is not carried into the content file.",
			'If the part needs the extension, do not split it off.',
		],
		BODY_UVS_OVERLAP: [
			'Two body parts share texels of the body-id texture. Those texels are never hidden.',
			'Unwrap the body so that its UVs do not overlap.',
		],
	},
	Articulations: {
		STAGE_CLAMPED: [
			'A stage was given a value outside its range, and the value was clamped.',
			'Use a value within the range that `inspect` lists.',
		],
		STAGE_SET_AND_AIMED: [
			'A stage was both given a value and aimed. The aim was used.',
			'Remove the value or the aim.',
		],
		AIM_OUT_OF_REACH: [
			'The limits of an articulation prevent it from pointing at its target.',
			'Move the target, or widen the limits of the stages.',
		],
		AIM_JUMPS: [
			'An aim jumps during a timeline, for example from one limit to the other, so the clip jumps too.',
			'Change the path of the target, or widen the limits of the stages.',
		],
	},
	'Clips and poses': {
		CLIP_RENAMED: [
			'A clip was renamed, because it needs a unique name.',
			'Use the new name, or change it with `clips rename`.',
		],
		CHANNEL_TARGET_MISSING: [
			'Channels of an added clip were dropped, because the model does not have the nodes that they animate.',
			'Match the nodes with `--bone-map`. For a different skeleton, use `retarget`.',
		],
		MORPH_TARGET_MISSING: [
			'An added clip animates morph targets that the model does not have.',
			'Give the morph targets the same names in both files.',
		],
		CHANNEL_WITHOUT_NODE: [
			'Channels that animate something other than a node, such as a material, were not baked, extracted or retargeted.',
			'If you need them, play them from the original file.',
		],
		CLIPS_CONVERTED: [
			"Added clips were converted to the model's unit, up axis or armature transform.",
			'Nothing. To copy the keys unchanged, pass `--no-convert`.',
		],
		REST_POSE_DIFFERS: [
			'A clip file has different bone lengths or axes from the model, so its clips may look wrong.',
			'If they do, use `retarget` instead of `clips add`.',
		],
		CLIP_EXTENSIONS_DROPPED: [
			'Extensions of the model were not copied into the extracted clip file.',
			'Nothing, unless your player needs them in the clip file.',
		],
		TIME_PAST_END: [
			'The time of a pose is past the end of the clip, so the last pose was used.',
			'Use a time within the duration that `inspect` lists.',
		],
		CLIP_SHIFTED: [
			'A clip whose first key was one frame late now starts at 0, so that it loops without a pause.',
			'Nothing.',
		],
		LOOP_GAP_LARGE: [
			'A clip ended far from its starting pose, so making it loop changed its motion a lot.',
			'Cut it to one cycle with `clips trim` first, or leave it out with `--clip`.',
		],
		RIG_ASYMMETRIC: [
			'The two sides of the rig differ, so a mirrored clip is not an exact mirror image.',
			'Check the result. For a file with no skin, add its clips to the skinned model and mirror them there.',
		],
		MIRROR_UNPAIRED: [
			'Some bones or morph targets have no counterpart on the other side, so their tracks were not mirrored.',
			'Pair the bones with `--bone-map`.',
		],
		CLIP_NOT_GROUNDED: [
			'The feet are never clearly planted in a clip, so it was not moved to the floor.',
			'If the character is upright in that clip, name it with `--clip` to ground it anyway.',
		],
		FEET_OFF_FLOOR: [
			'The feet are planted at several heights in a clip, so one offset cannot put them all on the floor.',
			'Pass `--lock-feet`.',
		],
		BODY_UNDER_FLOOR: [
			'The soles were put on the floor, but another part of the mesh still goes below it.',
			'Look at the time and bone that the message gives, and correct the clip if it shows.',
		],
		FEET_NOT_LOCKED: [
			'The feet were not locked, because no legs were found that could be bent.',
			'Check that each leg has a thigh, a shin and a foot.',
		],
		VRM_DATA_INERT: [
			'A static pose keeps its VRM data, but its bones and expressions no longer move the meshes.',
			'Leave out `--static` if the output must work as a VRM avatar.',
		],
		KEY_TIME_NEGATIVE: [
			'A clip has key times below 0, and was shifted to start at 0.',
			'Nothing, unless your application depends on the original times.',
		],
	},
	'Fitting garments': {
		GARMENT_CONVERTED: [
			'A garment matched the body only in another unit or with another up axis, so it was converted.',
			'Export both with the same unit and axes.',
		],
		GARMENT_APART: [
			'A garment is far from the body that it is being fitted to.',
			'Position it on the body before exporting, or name the body that it was made for with `--from-body`.',
		],
		POKE_THROUGH: [
			'Skin pokes through a garment that should cover it, at rest or in a clip.',
			'Push the cloth out with `fit --clearance`, or hide the covered skin with `split --hides auto`.',
		],
		MORPHS_UNFOLLOWED: [
			"A morph target of the garment cannot follow the weight of the body's.",
			"Name the body's clips, or set the same weight on both with `merge --morph`.",
		],
		CLEARANCE_UNMET: [
			'Some cloth could not be pushed as far from the skin as was asked, for example between two limbs.',
			'Use a smaller `--clearance`, or accept the result.',
		],
		HIDING_DROPPED: [
			'A garment hid parts of the body that it was made for, and hides none of the new body.',
			'Run `split --skeleton FILE --hides auto` on the fitted garment.',
		],
	},
	'Applying transforms': {
		SCALE_KEPT: [
			'A joint, or a node above the skeleton, still has a non-uniform, negative or animated scale.',
			'The message gives the reason. If your engine needs unit scales, remove that scale in the source.',
		],
		TRANSFORM_KEPT: [
			'A node above the skeleton still has a rotation or a translation.',
			'The message gives the reason. If your engine needs an identity there, change the node in the source.',
		],
		STAGE_RESCALED: [
			'The translation stages of an articulation were rescaled.',
			'Multiply the values that you set, and those in your timelines, by the factor in the message.',
		],
		PHYSICS_RESIZED: [
			'Rigid bodies were resized, but their masses and forces were not.',
			'Adjust the masses and forces for the new size.',
		],
		LENGTHS_NOT_SCALED: [
			'An extension may hold lengths that were not updated for a change of scale.',
			'Check the extension that the message names.',
		],
	},
	'Pruning joints': {
		JOINTS_HELD: [
			'Unweighted bones were not removed, because something else needs them or their weights may be in another file.',
			'The message gives the reasons. Name the bones with `--remove` to remove them explicitly.',
		],
		JOINT_DEMOTED: [
			'A bone named for removal was taken out of the skins, but remains as a plain node because something needs it.',
			'Nothing. It no longer counts as a joint.',
		],
		JOINTS_FOLDED: [
			'The transforms of removed bones were folded into their children, so clips in other files no longer fit.',
			'Remove the same bones from those clip files.',
		],
		JOINTS_YIELDED: [
			'The joint limit could be reached only by removing a socket or the bone that carries root motion.',
			'Raise `--max-joints`, or protect the bone with `--keep`.',
		],
		KEYS_RESAMPLED: [
			'The motion of a removed bone could not be folded into its children exactly, so their keys were resampled.',
			'Nothing, if the tolerance in the message is acceptable.',
		],
		SHEAR_DROPPED: [
			'A removed bone had a non-uniform scale that sheared its children. A glTF node cannot store shear.',
			'If the change is visible, protect the bone with `--keep`.',
		],
		HUMANOID_LOST: [
			'Bones that retargeting needs were removed.',
			'Retarget before pruning, or protect the bones with `--keep`.',
		],
		CONSTRAINT_DROPPED: [
			'A VRM constraint was dropped, because its node or its source was removed.',
			'If you need it, protect both joints with `--keep`.',
		],
		VRM_BONES_DROPPED: [
			'Optional bones were removed from a VRM humanoid.',
			'If VRM clips or the gaze must move them, protect them with `--keep`.',
		],
	},
	'Renaming joints': {
		HUMANOID_GUESSED: [
			'The humanoid bones are uncertain: no name gives a side, the rig is built like an animal, or a hand has no wrist.',
			'Check the new names. `--bone-map` overrides any of them.',
		],
		HUMANOIDS_SEVERAL: [
			'The file has several humanoids, and only one was renamed.',
			'Rename each in its own file, before merging them.',
		],
		HUMANOID_MARKED: [
			"The new names alone would be detected as a different humanoid, so each bone's role was saved in `extras.humanBone`.",
			'Nothing. Keep the extras if you will retarget the model.',
		],
		NAME_SHARED: [
			'A renamed bone now has the same name as another node, such as a mesh.',
			'If your application finds nodes by name, rename one of them.',
		],
		NAME_LEFT_BEHIND: [
			'An unknown extension, or extras, still contain the old name of a renamed node.',
			'Update that data yourself.',
		],
	},
	'Changing the rest pose': {
		BIND_PLACE_ASSUMED: [
			'The file does not say where the skeleton stood when it was bound, so the most likely position was used.',
			'Check the position and heading of the result.',
		],
		POSE_NOT_REACHED: [
			'Some joints could not be put in the requested pose.',
			'The message gives the reason. For a scale, try `skeleton apply` first.',
		],
		POSE_KEPT: [
			'A skeleton was not posed, because it is not the humanoid that was detected, or is a VRM already in a T-pose.',
			'To pose a different skeleton, name its bones with `--bone-map`.',
		],
		CLIP_HOLDS_POSE: [
			'A clip that animated none of the posed joints now has channels that hold them in the old rest pose.',
			'If you layer that clip over another, mask those joints.',
		],
	},
	Retargeting: {
		UP_AXIS_ASSUMED: [
			'A rig is not saved upright and nothing indicates its up axis, so +Y was assumed.',
			'If that is wrong, export the rig standing, in its bind pose.',
		],
		REFERENCE_POSE_GUESSED: [
			'A rig has no reliable pose to measure its rotations from, so the reference pose of some bones was guessed.',
			'Export the rig with its skin and end bones, or in a T-pose.',
		],
		POSTURES_DIFFER: [
			'One rig is modelled stooping and the other is not. Each torso keeps its own posture.',
			'If that is not intended, export the rig upright.',
		],
		FLOOR_UNCERTAIN: [
			'The height of the floor is not clear from the rest pose and the clips, so the result may float or sink.',
			'Check the result. For a source, give the height with `retarget --floor`. For a target, export it standing.',
		],
		FEET_STRAINED: [
			'A planted foot is out of reach, or its leg had to be turned far from the original motion.',
			'Check the clip. If the legs look wrong, leave out `--lock-feet`.',
		],
		HANDS_APART: [
			"The target's arms are too short to bring its hands together where the source's meet.",
			'Check the clip, and correct it by hand if the gap shows.',
		],
		HANDS_NOT_LOCKED: ['The hands were not locked, because the rigs are not humanoids.', 'Leave out `--lock-hands`.'],
		CHAINS_UNCERTAIN: [
			"The pairing of two creatures' bone chains, or the direction that they face, is uncertain.",
			'Check the output of `--print-map`, correct it, and pass it as `--bone-map`.',
		],
		SCALE_TRACKS_DROPPED: [
			"The source's scale tracks were not retargeted.",
			'Nothing, unless the clip relies on squash and stretch.',
		],
		TRANSLATION_TRACKS_DROPPED: [
			'Translation tracks of bones other than the hips and the root were not retargeted.',
			'Nothing, unless the clip relies on bones that slide.',
		],
		ROTATION_TRACKS_DROPPED: [
			'Rotation tracks of bones with no counterpart in the target were not retargeted.',
			'If the target has such bones, pair them with `--bone-map`.',
		],
		HUMANOID_BONE_UNASSIGNED: [
			'An animated humanoid bone was not identified in one rig, although the rig has a node in that position.',
			'Add the node to the output of `--print-map`, and pass that as `--bone-map`.',
		],
		MORPH_TRACKS_DROPPED: [
			"The source's morph target tracks were not retargeted.",
			'If the target has morph targets of the same names, `clips add` can copy such tracks.',
		],
	},
	'VRM and behaviour graphs': {
		VRM_DATA_DROPPED: [
			"The licence, humanoid, gaze or springs of a merged VRM differ from an earlier file's. The earlier file's were used.",
			'Check that the licence of the merged file allows this.',
		],
		MASK_MOVES: [
			'Body parts are hidden by a mask in a texture whose UVs are animated, so the mask moves too.',
			'Merge with `--hide triangles`.',
		],
		VRM_SPRING_CHANGED: [
			'A step changed the nodes of a spring, or resized a VRM 0 spring whose tips have a fixed length.',
			'Check the springs in a VRM player. Their motion is not measured.',
		],
		VRM_REST_POSE_CHANGED: [
			'A VRM was posed or turned, so it no longer has the rest pose that players and its constraints expect.',
			'Leave that step out if the output must work as a VRM avatar.',
		],
		VRM_ROOT_MOTION: [
			'The root motion of a VRM animation was moved to a root node, which VRM players do not animate.',
			'Do not run `clips root-motion` on clips that are meant for VRM players.',
		],
		VRM_EXPRESSION_DROPPED: [
			'The target lacks an expression that a VRM animation uses, or shows it with colours or textures, which are not keyed.',
			'Add the expression to the target, or play the `.vrma` in a VRM player.',
		],
		VRM_GAZE_DROPPED: [
			'The target has no eye bones or look-at expressions for the gaze of a VRM animation.',
			'Nothing, unless you need the gaze. Then use a VRM target that has them.',
		],
		VRM_SEVERAL_CLIPS: [
			'A VRM animation has several clips, and most players show only the first.',
			'Write one file for each clip, with `--clip`.',
		],
		BONE_REFERENCE_CHANGED: [
			"A garment's behaviour graph or constraint referred to a bone that was replaced by the body's.",
			'Check that it still behaves as intended.',
		],
		GRAPH_NOT_JOINED: [
			'The behaviour graph of a merged file is in the output, but is not the graph that runs.',
			'The message gives the reason. Give that file first if its graph must run.',
		],
		GRAPH_TIMES_STALE: [
			'A clip was trimmed, but the times at which a behaviour graph plays it were not updated.',
			'Update the times in the graph.',
		],
	},
	Optimizing: {
		MORPH_RENAMED: [
			'Joined meshes had morph targets with the same name but different weights, so one target was renamed.',
			'Use the new name, or keep the mesh separate with `--keep`.',
		],
		TEXTURE_SPARED: [
			'An image was not resized or converted, because of its format.',
			'Use PNG, JPEG, WebP or AVIF in the source.',
		],
		VRM_UNCOMPRESSED: [
			'A VRM was not compressed, because most VRM players have no decoder.',
			'For three-vrm, pass `--compress meshopt`.',
		],
		ATLAS_APART: [
			'A material was not packed into an atlas.',
			'The message gives the reason. Change the material if the extra draw call matters.',
		],
		LAYERS_TOUCH: [
			'Two surfaces lay so close together that rounding made them touch or change places, so they may flicker.',
			'Move them apart, or give a smaller `--max-deviation`. If one of them is hidden, nothing needs doing.',
		],
		INFLUENCES_OVER_FOUR: [
			'An optimized mesh has vertices with more than four influences. A player that draws only four, such as three.js, moves them further than the reported deviation.',
			'For such a player, run `weights --limit 4` before `optimize`. It measures the error.',
		],
		ATLAS_LARGER: [
			'With the atlas, the images take more bytes or much more texture memory than before.',
			'Use `--texture-format webp` or `--texture-size`, or leave out `--atlas`.',
		],
		LEVELS_REMOVED: [
			'Lower levels of detail were removed, because new ones replace them or they are no simpler than the top level.',
			'Nothing. `--lods` makes new levels.',
		],
		SEAMS_CROSSED: [
			'Some simplified triangles cross a UV or colour seam, and show only one side of it.',
			'If it is visible, ask for more triangles.',
		],
		SURFACE_TORN: [
			'The triangle count could be reached only by separating primitives or merging vertices, which can leave gaps.',
			'Ask for more triangles.',
		],
	},
	'Live avatars': {
		LIVE_INFLUENCES_DROPPED: [
			'Some vertices have more than four influences, and three.js uses only the largest four.',
			'Run `weights --limit 4` on the file, which measures the error.',
		],
		LIVE_BONES_UNMATCHED: [
			'Some bones of a garment match no body bone by name, so they were added as new bones. A merge might match them.',
			'Pass `boneMap`, or convert the garment with `split --skeleton`.',
		],
		LIVE_RENDERER_UNSUPPORTED: [
			"The avatar is drawn by three.js's `WebGPURenderer`, so its covered body parts are not hidden.",
			'Use `WebGLRenderer`, or load an avatar that `build` has merged.',
		],
	},
	Catalogs: {
		CATALOG_FINDING: [
			'A file of a catalog has an error that cannot be repaired. The message ends with the code of that error.',
			'Correct the file, or remove it from the folder.',
		],
		CATALOG_REPAIRED: [
			"A file has errors, which were repaired in the site's copy.",
			'Nothing. `check` lists them if you want to correct the source.',
		],
		CATALOG_COPY_INVALID: [
			"The site's copy of a file still has errors, which are repaired only when an avatar is exported.",
			'Nothing for exports. `check` lists the errors if you want to correct the source.',
		],
		CATALOG_NO_LICENSE: [
			'A file of a catalog has no licence.',
			'Add a `license` to its about file, or to the `about.json` of a folder above it.',
		],
		CATALOG_FILE_UNUSED: [
			'An about file, or a file in an unsupported format, has no model of the same name.',
			'Correct the name, or export the file as GLB.',
		],
		CATALOG_BODY_GUESSED: [
			'No file of the catalog is marked as a skeleton file, so the largest rig was used as the body.',
			'Move each body into a folder named `bodies`.',
		],
		CATALOG_EXTENSION_DROPPED: [
			"The site's copy of a garment was rebound to the body's bones, and lost an extension.",
			'Check that the garment works without the extension.',
		],
	},
	"glTF-Transform's own transforms": {
		MESH_SPARED: ['A glTF-Transform function skipped meshes that an extension needs unchanged.', 'Nothing.'],
		TRANSFORM_UNGUARDED: [
			"A glTF-Transform function damaged an extension's data, because it was passed to `protect` inside another function.",
			'Pass the transform itself to `protect`.',
		],
		UNLIT_OVERRULED: [
			'A material was made unlit, but VRM players use its MToon shading instead.',
			'Nothing, unless it must be unlit in VRM players. Then remove MToon in the source.',
		],
		VRM_OFF_FLOOR: [
			"glTF-Transform's `center` moved a VRM humanoid up or down, and VRM players put the floor at y = 0.",
			'Leave `center` out, or use its `below` pivot.',
		],
	},
	Physics: {
		PHYSICS_DROPPED: [
			'A collider, trigger or physics joint was not written, because something that it refers to was removed.',
			'If you need it, leave out the step that removed its target.',
		],
	},
} satisfies CodeGroups;
