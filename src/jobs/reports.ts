import type { AddClipsReport } from '../../transforms/animation/add-clips.js';
import type { ClipsReport } from '../../transforms/animation/edit-clips.js';
import type { LoopClipsReport } from '../../transforms/animation/loop/options.js';
import type { MirrorClipsReport } from '../../transforms/animation/mirror/options.js';
import type { BakePoseReport } from '../../transforms/animation/pose-options.js';
import type { TravelReport } from '../../transforms/animation/travel/options.js';
import type { BuildRigReport, BuildSteps } from '../../transforms/build/build-rig.js';
import type { FitGarmentReport } from '../../transforms/fit/fit-options.js';
import type { GroundClipsReport } from '../../transforms/ground/ground-clips.js';
import type { OptimizeRigReport } from '../../transforms/optimize/options.js';
import type { RetargetReport } from '../../transforms/retarget/retarget.js';
import type { VrmAnimationReport } from '../../transforms/retarget/vrm/create-vrm-animation.js';
import type { ApplyTransformsReport } from '../../transforms/skeleton/apply/options.js';
import type { PruneJointsReport } from '../../transforms/skeleton/prune/options.js';
import type { RenameJointsReport } from '../../transforms/skeleton/rename/rename-joints.js';
import type { SetRestPoseReport } from '../../transforms/skeleton/rest/options.js';
import type { FileBytes } from '../io/file-bytes.js';

export interface SplitReport {
	/** `hides` has each body part's name, or its id where it has none. */
	contents: { name: string; file: string; hides: (string | number)[] }[];
}

/** The reports that a job can keep, by the name of the transform. */
export interface Reports extends Required<BuildSteps> {
	/** Its steps stand beside it, and their diagnostics in them. */
	buildRig: Pick<BuildRigReport, 'deviation'>;
	bakePose: BakePoseReport;
	addClips: AddClipsReport;
	extractClips: ClipsReport;
	removeClips: ClipsReport;
	renameClip: ClipsReport;
	trimClips: ClipsReport;
	inPlaceClips: TravelReport;
	rootMotionClips: TravelReport;
	mirrorClips: MirrorClipsReport;
	groundClips: GroundClipsReport;
	loopClips: LoopClipsReport;
	retarget: RetargetReport;
	createVrmAnimation: VrmAnimationReport;
	applyTransforms: ApplyTransformsReport;
	pruneJoints: PruneJointsReport;
	renameJoints: RenameJointsReport;
	setRestPose: SetRestPoseReport;
	splitAvatar: SplitReport;
	writeCatalog: { skeletons: number; items: number; slots: number; clipFiles: number };
	fitGarment: FitGarmentReport;
	optimizeRig: OptimizeRigReport;
	/** Of what was optimized. An outfit had no one file before. */
	fileBytes: { before: FileBytes | null; after: FileBytes };
}
