// AssemblyScript, which the build compiles to WebAssembly. Every address is in a memory that the caller owns.
export { blendRows } from './blend-rows';
export { addMoments, addTerms, sumTerms } from './moments';
export { skinDoubles } from './skin';
export { skinPackets } from './skin-packets';
export { sortVertices } from './sort';
