import { ReflectionKind } from 'typedoc';
import { isUnexported } from './library-layout.mjs';

/** TypeDoc keeps the comment of a function, a getter or a callback on its signature. */
function commentsOf(reflection) {
	const { signatures = [], getSignature, type } = reflection;
	const holders = [reflection, getSignature, ...signatures, ...(type?.declaration?.signatures ?? [])];
	return holders.flatMap((holder) => holder?.comment ?? []);
}

/** A setter is covered by its getter, and a member of a type that has no name by the member that has that type. */
function needsDescription({ name, parent }) {
	const [, subject] = /^(?:set|add|remove)([A-Z]\w*)/.exec(name) ?? [];
	const hasGetter =
		subject && [`get${subject}`, `is${subject}`, `list${subject}s`].some((getter) => parent.getChildByName([getter]));
	return !hasGetter && !parent.kindOf(ReflectionKind.TypeLiteral);
}

/** Names each member that has no description, and each exported function or class that has no example. */
export function findGaps(project) {
	const { Accessor, Class, Function: Callable, Method, Property } = ReflectionKind;
	const members = project
		.getReflectionsByKind(Property | Accessor | Method)
		.filter(needsDescription)
		.filter((member) => !commentsOf(member).some(({ summary }) => summary.length > 0));
	const callables = project
		.getReflectionsByKind(Callable | Class)
		.filter((each) => !isUnexported(each) && !commentsOf(each).some((comment) => comment.getTag('@example')));
	return [
		...members.map((each) => `${each.getFriendlyFullName()} has no description.`),
		...callables.map((each) => `${each.getFriendlyFullName()} has no example.`),
	];
}
