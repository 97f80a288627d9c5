// A clip that plays beside an animator's main one: its options, and the handle that its owner keeps.
import { Node } from '@gltf-transform/core';
import * as v from 'valibot';
import { aBoolean, aNumber, checkArgument, listOf, type OptionSchemas, oneOf } from '../../base/options.js';
import { type Action, BLEND_MODES, type BlendMode, checkTime } from './action.js';

export interface PlayOptions {
	/** Whether the clip repeats. If not, it holds its first and last poses. Default: true. */
	loop?: boolean;
	/** The length of the fade-in, in seconds. */
	fade?: number;
}

export interface AnimatorLayerOptions extends PlayOptions {
	/** The strength of the layer, from 0 to 1. A layer that mixes or adds may have more. Default: 1. */
	weight?: number;
	/**
	 * `override`, the default, replaces the layers below in proportion to its weight. `mix` is averaged with the main
	 * clip and the other `mix` layers. `add` adds the clip's change since its first frame.
	 */
	blend?: BlendMode;
	/** The nodes that it animates, with their descendants, as nodes, names or globs. Default: all. */
	mask?: (Node | string)[];
	/** The nodes that it does not animate, with those of their descendants that `mask` does not name. */
	except?: (Node | string)[];
}

const notNegative = aNumber({ least: 0 });
const someNodes = listOf(v.union([v.string(), v.instance(Node)], 'a node or its name'));

export const PLAY_OPTIONS: OptionSchemas<PlayOptions> = { loop: aBoolean, fade: notNegative };
export const LAYER_OPTIONS: OptionSchemas<AnimatorLayerOptions> = {
	...PLAY_OPTIONS,
	weight: notNegative,
	blend: oneOf(BLEND_MODES),
	mask: someNodes,
	except: someNodes,
};
const aShare = aNumber({ least: 0, most: 1 });

/** A clip that plays on top of the main one. `Animator.addLayer` returns it. */
export class AnimatorLayer {
	constructor(
		private readonly action: Action,
		private readonly onChange: () => void,
	) {}

	/** The strength of the layer. Setting it cancels a fade. */
	get weight(): number {
		return this.action.weight;
	}

	set weight(weight: number) {
		this.fadeTo(weight, 0);
	}

	/** The time in the layer's clip, in seconds. Set it to keep two gaits in step. */
	get time(): number {
		return this.action.time;
	}

	set time(seconds: number) {
		checkTime(seconds);
		this.action.restartAt(seconds);
		this.onChange();
	}

	/** The length of the layer's clip, in seconds. */
	get duration(): number {
		return this.action.score.duration;
	}

	/** Changes the weight linearly over these seconds of the animator's time. It does not bring back a removed layer. */
	fadeTo(weight: number, seconds: number): this {
		checkArgument("a layer's weight", this.action.mode === 'override' ? aShare : notNegative, weight);
		checkArgument('a fade', notNegative, seconds);
		if (!this.action.isOver) this.action.fadeTo(weight, seconds);
		this.onChange();
		return this;
	}

	/** Removes the layer, at once or after fading out over these seconds. */
	remove(seconds = 0): void {
		checkArgument('a fade', notNegative, seconds);
		if (!this.action.isOver) this.action.leave(seconds);
		this.onChange();
	}
}
