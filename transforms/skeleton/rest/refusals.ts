// What counts on the old rest pose, and cannot follow it.
import type { Node } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import { RigError } from '../../../extensions/diagnostics/rig-error.js';
import { physicsOf } from '../../../extensions/khr-physics-rigid-bodies/links.js';
import { graphConflict } from '../../../extensions/passthrough/behaviour.js';
import { linksTo } from '../../../extensions/passthrough/properties.js';
import { quote } from '../../../extensions/util/text.js';
import type { RestChange } from '../../edit/hold-rest.js';
import { isRestOfConstraint } from '../../edit/vrm-checks.js';
import { Bounds } from '../../math/bounds.js';
import { IDENTITY, invert, multiply } from '../../math/matrix.js';
import { degreesBetween, type Rotation } from '../../math/rotation.js';
import type { Pose } from '../../rig/pose.js';
import { axesOf, originOf } from '../../rig/posing.js';

/** A turn, and a share of the model's size, that neither a constraint nor a simulation shows. */
const [UNSEEN_DEGREES, UNSEEN_SHARE] = [0.01, 1e-4];

function checkChange({ node, path, rest, posed }: RestChange): void {
	const name = quote(node.getName());
	const isInGraph = linksTo(node).some((link) => {
		const { members = [], inGraph } = link.getPlace();
		return inGraph && members.some((member) => [path, 'matrix'].includes(member.split('/')[1]));
	});
	if (isInGraph)
		throw graphConflict(`uses the ${path} of ${name}, which the pose would change and every clip would then set.`);
	if (
		path !== 'rotation' ||
		!isRestOfConstraint(node) ||
		degreesBetween(rest as Rotation, posed as Rotation) < UNSEEN_DEGREES
	)
		return;
	throw new RigError(
		'SKELETON_IN_USE',
		`a node constraint is relative to the rest rotation of ${name}, so it would act differently in every clip if the pose turned that node.`,
	);
}

/** A physics joint ties two frames together. They may turn against each other only where it leaves all turns free. */
function checkPhysicsJoint(node: Node, before: Pose, after: Pose, size: number): void {
	const connection = physicsOf(node)?.getJoint();
	const other = connection?.getConnectedNode();
	if (!other) return;
	const [own, theirs] = [node, other].map((each) => before.rig.indexOf(each));
	const expected = multiply(after.world(own), invert(before.world(own)) ?? IDENTITY, before.world(theirs));
	const parts = vec3.distance(originOf(expected), after.position(theirs)) > UNSEEN_SHARE * size;
	const turns = degreesBetween(axesOf(expected), axesOf(after.world(theirs))) > UNSEEN_DEGREES;
	const { limits = [], drives = [] } = connection?.getJoint()?.getParameters() ?? {};
	const holdsTurns =
		limits.some(({ angularAxes }) => angularAxes?.length) || drives.some(({ type }) => type === 'angular');
	if (!parts && !(turns && holdsTurns)) return;
	const finding = `a physics joint ties ${quote(node.getName())} to ${quote(other.getName())}, and the pose would ${parts ? 'move' : 'turn'} one against the other`;
	throw new RigError('SKELETON_IN_USE', `${finding}, so a simulation could start outside the joint's limits.`);
}

/** Throws where the new pose would break something. */
export function checkChanges(changes: readonly RestChange[], before: Pose, after: Pose): void {
	changes.forEach(checkChange);
	const { nodes } = before.rig;
	const size = new Bounds().add(nodes.flatMap((_, node) => before.position(node))).diagonal() || 1;
	for (const node of nodes) checkPhysicsJoint(node, before, after, size);
}
