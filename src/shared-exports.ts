// What the entries for Node and for the web both export.
export { AGIArticulations } from '../extensions/agi-articulations/articulations.js';
export type {
	ArticulatedNode,
	Articulation,
	ArticulationStage,
	StageType,
} from '../extensions/agi-articulations/properties.js';
export type { SolarPanelGroup, StkNode } from '../extensions/agi-stk-metadata/properties.js';
export { AGIStkMetadata } from '../extensions/agi-stk-metadata/stk-metadata.js';
export type { DiagnosticCode } from '../extensions/diagnostics/codes.js';
export type { Diagnostic } from '../extensions/diagnostics/diagnostic.js';
export { RigError, type RigErrorCode } from '../extensions/diagnostics/rig-error.js';
export { GLAvatar } from '../extensions/gl-avatar/avatar.js';
export type {
	Avatar,
	AvatarMaterial,
	AvatarNode,
	AvatarPrimitive,
	LinkedSkeleton,
} from '../extensions/gl-avatar/properties.js';
export { KHRImplicitShapes } from '../extensions/khr-implicit-shapes/implicit-shapes.js';
export type { ImplicitShape, ImplicitShapeParameters } from '../extensions/khr-implicit-shapes/properties.js';
export type {
	CollisionFilterParameters,
	MotionParameters,
	PhysicsJointParameters,
	PhysicsMaterialParameters,
} from '../extensions/khr-physics-rigid-bodies/parameters.js';
export type {
	Collider,
	CollisionFilter,
	CollisionGeometry,
	JointConnection,
	PhysicsJoint,
	PhysicsMaterial,
	PhysicsNode,
	RigidBodyMotion,
	Trigger,
} from '../extensions/khr-physics-rigid-bodies/properties.js';
export { KHRPhysicsRigidBodies } from '../extensions/khr-physics-rigid-bodies/rigid-bodies.js';
export { KHRSkinStrict } from '../extensions/khr-skin-strict/skin-strict.js';
export { RIG_EXTENSIONS } from '../extensions/rig-extensions.js';
export { type AddClipsOptions, type AddClipsReport, addClips } from '../transforms/animation/add-clips.js';
export { bakePose } from '../transforms/animation/bake-pose.js';
export {
	type ClipsOptions,
	type ClipsReport,
	type RenameClipOptions,
	removeClips,
	renameClip,
	type TrimClipsOptions,
	trimClips,
} from '../transforms/animation/edit-clips.js';
export { extractClips } from '../transforms/animation/extract-clips.js';
export { loopClips } from '../transforms/animation/loop/loop-clips.js';
export type { LoopClipsOptions, LoopClipsReport } from '../transforms/animation/loop/options.js';
export { mirrorClips } from '../transforms/animation/mirror/mirror-clips.js';
export type { MirrorClipsOptions, MirrorClipsReport } from '../transforms/animation/mirror/options.js';
export {
	Animator,
	type AnimatorLayer,
	type AnimatorLayerOptions,
	type DeformedVertices,
} from '../transforms/animation/playback/animator.js';
export type { BakePoseOptions, BakePoseReport } from '../transforms/animation/pose-options.js';
export type { TravelOptions, TravelReport } from '../transforms/animation/travel/options.js';
export { inPlaceClips, rootMotionClips } from '../transforms/animation/travel/travel-clips.js';
export {
	type AimOptions,
	type AimResult,
	type AimTarget,
	aimArticulation,
} from '../transforms/articulation/aim-articulation.js';
export {
	type BakeArticulationsOptions,
	type BakeArticulationsReport,
	bakeArticulations,
} from '../transforms/articulation/bake-articulations.js';
export type { Timeline, TimelineKey } from '../transforms/articulation/timeline.js';
export type { ImageEncoder } from '../transforms/avatar/images.js';
export { type MergeAvatarOptions, type MergeAvatarReport, mergeAvatar } from '../transforms/avatar/merge-avatar.js';
export { type SplitAvatarOptions, type SplitAvatarResult, splitAvatar } from '../transforms/avatar/split-avatar.js';
export type { Progress } from '../transforms/base/task.js';
export type { BoneMap } from '../transforms/bones/bone-names.js';
export { type BuildRigOptions, type BuildRigReport, buildRig } from '../transforms/build/build-rig.js';
export { fitGarment } from '../transforms/fit/fit-garment.js';
export type { FitGarmentOptions, FitGarmentReport } from '../transforms/fit/fit-options.js';
export { type GroundClipsOptions, type GroundClipsReport, groundClips } from '../transforms/ground/ground-clips.js';
export { type InspectOptions, inspectRig, type RigSummary } from '../transforms/inspect/inspect-rig.js';
export {
	type Deviation,
	type MeasureDeviationOptions,
	type MeshDeviation,
	measureDeviation,
	measureDeviationAsync,
} from '../transforms/measure/deviation.js';
export { optimizeRig } from '../transforms/optimize/optimize-rig.js';
export type { OptimizeRigOptions, OptimizeRigReport } from '../transforms/optimize/options.js';
export { protect } from '../transforms/protect/protect.js';
export { type RepairRigOptions, type RepairRigReport, repairRig } from '../transforms/repair/repair-rig.js';
export { type FindHumanoidsOptions, findHumanoids } from '../transforms/retarget/find-humanoids.js';
export type { HumanoidMap } from '../transforms/retarget/humanoid-map.js';
export { type RetargetOptions, type RetargetReport, retarget } from '../transforms/retarget/retarget.js';
export {
	createVrmAnimation,
	type VrmAnimationOptions,
	type VrmAnimationReport,
} from '../transforms/retarget/vrm/create-vrm-animation.js';
export { applyTransforms } from '../transforms/skeleton/apply/apply-transforms.js';
export type { ApplyTransformsOptions, ApplyTransformsReport } from '../transforms/skeleton/apply/options.js';
export type { PruneJointsOptions, PruneJointsReport } from '../transforms/skeleton/prune/options.js';
export { pruneJoints } from '../transforms/skeleton/prune/prune-joints.js';
export type { NamingConvention } from '../transforms/skeleton/rename/conventions.js';
export {
	type RenameJointsOptions,
	type RenameJointsReport,
	renameJoints,
} from '../transforms/skeleton/rename/rename-joints.js';
export type { SetRestPoseOptions, SetRestPoseReport } from '../transforms/skeleton/rest/options.js';
export { setRestPose } from '../transforms/skeleton/rest/set-rest-pose.js';
export { type SortWeightsOptions, type SortWeightsReport, sortWeights } from '../transforms/skin/sort-weights.js';
export { type StrictSkinsOptions, type StrictSkinsReport, strictSkins } from '../transforms/skin/strict-skins.js';
export type { ReadBinaryOptions } from './codec/codec-io.js';
export { type ExtractSidecarOptions, extractSidecar } from './codec/extract-sidecar.js';
export type { Resolver } from './codec/resolver-folder.js';
export type { FbxClipReport, FbxCurveError, FbxReport } from './importers/fbx/report.js';
export type { Wardrobe, WardrobeOptions } from './wardrobe/wardrobe.js';
