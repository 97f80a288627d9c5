import type { Numbers } from '../../../../../transforms/math/matrix.js';

/** Something that a channel of `KHR_animation_pointer` can change. */
export interface Animatable {
	/** Its value when no clip changes it. Without one, it is part of a pose, which starts from rest each time. */
	rest?: Numbers;
	set(value: Numbers): void;
}
