// A TypeDoc plugin that arranges the reference by subject.
//
// TypeDoc would write one page for each entry, and two of the entries share nearly all their exports. So each declaration
// is moved to the page of its subject. An interface shows its inherited members as its own. A type that is not exported
// is shown if an option, a report or a signature uses it.
import { Comment, CommentTag, Converter, DeclarationReflection, makeRecursiveVisitor, ReflectionKind } from 'typedoc';
import { PAGES } from './library-pages.mjs';

export const UNEXPORTED = 'Types that are not exported';

/** Members that only glTF-Transform uses. */
const PLUMBING =
	/^(extensionName|EXTENSION_NAME|propertyType|parentTypes|(pre)?(read|write)(Types)?|equals|copy|onProgramReady|extensions)$/;

export const isUnexported = (reflection) => reflection.comment?.getTag('@group')?.content[0].text === UNEXPORTED;

function pageOf(project, reflection) {
	const source = project.getSymbolIdFromReflection(reflection).packagePath.replace(/^dist\//, '');
	const found = PAGES.find(({ sources }) => sources.test(source));
	if (!found) throw new Error(`Give ${source} a page in scripts/reference/library-pages.mjs.`);
	return found;
}

function hidePlumbing(project) {
	for (const member of project.getReflectionsByKind(ReflectionKind.ClassMember))
		if (PLUMBING.test(member.name) && /^(extensions|config)$/.test(pageOf(project, member).name))
			project.removeReflection(member);
	for (const each of project.getReflectionsByKind(ReflectionKind.Interface)) each.extendedTypes = undefined;
	for (const each of project.getReflectionsByKind(ReflectionKind.Parameter))
		if (each.name === '__namedParameters') each.name = 'options';
}

/** The given declarations, and all that their types lead to. */
function listReachable(declarations) {
	const reached = new Set(declarations);
	const visitor = makeRecursiveVisitor({
		reference: ({ reflection }) => reflection && !reflection.kindOf(ReflectionKind.Variable) && reached.add(reflection),
		reflection: ({ declaration }) => reached.add(declaration),
	});
	for (const reflection of reached) {
		reflection.type?.visit(visitor);
		reflection.traverse((child) => reached.add(child));
	}
	return reached;
}

/** Replaces the modules of the entries with one for each page. Returns the declarations that are not exported. */
function arrangeBySubject(project) {
	const entries = [...project.children];
	const children = entries.flatMap((entry) => entry.children);
	const exported = children.filter((child) => !child.isReference() && !child.kindOf(ReflectionKind.Module));
	const unexported = children.flatMap((child) => (child.kindOf(ReflectionKind.Module) && child.children) || []);
	const reached = listReachable(exported);

	const modules = new Map(
		PAGES.map((page) => [page, new DeclarationReflection(page.name, ReflectionKind.Module, project)]),
	);
	for (const module of modules.values()) {
		project.registerReflection(module);
		project.addChild(module);
	}
	for (const reflection of [...exported, ...unexported]) {
		if (!reached.has(reflection)) {
			project.removeReflection(reflection);
			continue;
		}
		reflection.parent.removeChild(reflection);
		reflection.parent = modules.get(pageOf(project, reflection));
		reflection.parent.addChild(reflection);
	}
	// `removeReflection` would take their former children with them.
	for (const entry of entries) project.removeChild(entry);
	return unexported;
}

export function loadLayout({ converter }) {
	let unexported = [];
	// This runs after the types that are not exported are added, and what is protected or internal is removed.
	converter.on(
		Converter.EVENT_RESOLVE_BEGIN,
		({ project }) => {
			hidePlumbing(project);
			unexported = arrangeBySubject(project);
		},
		-1,
	);
	// This runs after comments are inherited, and before the groups are made.
	converter.on(
		Converter.EVENT_RESOLVE_END,
		() => {
			for (const reflection of unexported) {
				reflection.comment ??= new Comment();
				reflection.comment.blockTags.push(new CommentTag('@group', [{ kind: 'text', text: UNEXPORTED }]));
			}
		},
		-1,
	);
}
