// Sorts the influences of two vertices at a time, with no branch that depends on them but for a repeated joint.
// A slot's key is its weight as a double, whose 16 lowest bits, which a 32-bit weight leaves at 0, hold its joint
// inverted. So the larger key has the larger weight, or on a tie the lower joint. An unusable weight has the key 0.

function weightOf(key: v128): v128 {
	return v128.andnot(key, i64x2.splat(0xffff));
}

/** Puts a key into the falling list of `length` keys. Returns a mask whose lowest 16 bits a lane mark a repeated joint. */
function insert(keys: usize, length: usize, key: v128): v128 {
	let repeated = i64x2.splat(0);
	let carried = key;
	const end = keys + length * 16;
	for (let at = keys; at < end; at += 16) {
		const held = v128.load(at);
		repeated = v128.or(repeated, i16x8.eq(held, key));
		v128.store(at, f64x2.pmax(held, carried));
		carried = f64x2.pmin(held, carried);
	}
	v128.store(end, carried);
	return v128.and(repeated, f64x2.gt(key, f64x2.splat(0)));
}

/** `weights` and `joints` hold one slot of both vertices in their first two lanes. */
function keyOf(weights: v128, joints: v128): v128 {
	const weight = f64x2.promote_low_f32x4(weights);
	const isUsable = v128.and(f64x2.gt(weight, f64x2.splat(0)), f64x2.lt(weight, f64x2.splat(Infinity)));
	return v128.and(v128.or(weight, i64x2.extend_low_i32x4_u(joints)), isUsable);
}

function upperHalf(value: v128): v128 {
	return v128.shuffle<i64>(value, value, 1, 1);
}

function insertSet(keys: usize, length: usize, jointsAt: usize, weightsAt: usize): v128 {
	const first = v128.load(weightsAt);
	const second = v128.load(weightsAt, 16);
	const low = v128.shuffle<f32>(first, second, 0, 4, 1, 5);
	const high = v128.shuffle<f32>(first, second, 2, 6, 3, 7);
	const inverted = v128.not(v128.load(jointsAt));
	const joints = v128.shuffle<u16>(inverted, upperHalf(inverted), 0, 8, 1, 9, 2, 10, 3, 11);
	const lowJoints = i32x4.extend_low_i16x8_u(joints);
	const highJoints = i32x4.extend_high_i16x8_u(joints);
	let repeated = insert(keys, length, keyOf(low, lowJoints));
	repeated = v128.or(repeated, insert(keys, length + 1, keyOf(upperHalf(low), upperHalf(lowJoints))));
	repeated = v128.or(repeated, insert(keys, length + 2, keyOf(high, highJoints)));
	return v128.or(repeated, insert(keys, length + 3, keyOf(upperHalf(high), upperHalf(highJoints))));
}

/**
 * Adds up each joint's weights in the falling list, and sorts it again. Returns a mask of the lanes in which a sum was
 * rounded, or has no room for its joint.
 */
function addRepeats(keys: usize, length: usize): v128 {
	const zero = f64x2.splat(0);
	const jointBits = i64x2.splat(0xffff);
	const end = keys + length * 16;
	let inexact = zero;
	for (let first = keys; first < end; first += 16) {
		const key = v128.load(first);
		const joint = v128.and(key, jointBits);
		const isUsed = f64x2.gt(key, zero);
		let sum = weightOf(key);
		for (let second = first + 16; second < end; second += 16) {
			const other = v128.load(second);
			const isSame = v128.and(isUsed, i64x2.eq(v128.and(other, jointBits), joint));
			const term = v128.and(weightOf(other), isSame);
			const next = f64x2.add(sum, term);
			inexact = v128.or(inexact, v128.or(f64x2.ne(f64x2.sub(next, sum), term), f64x2.ne(next, weightOf(next))));
			sum = next;
			v128.store(second, v128.andnot(other, isSame));
		}
		v128.store(first, v128.or(sum, joint));
	}
	for (let sorted: usize = 1; sorted < length; sorted++) insert(keys, sorted, v128.load(keys + sorted * 16));
	return inexact;
}

/**
 * Sorts and normalises `count` vertices in place. Each of the `sets` is `stride` vertices long: 16-bit joints, and
 * 32-bit float weights. `total` is what whole weights must sum to, or 0 for floats, whose sum may be `slack` from 1.
 *
 * A vertex keeps its `limit` largest weights, and its double in `cuts` gets the share of its weight that lay past them.
 * Only the sets that hold `limit` slots are written.
 *
 * A vertex that needs more than that is left to the caller: one with no weight, repeats with no exact sum, a kept share
 * near or below `minWeight`, or weights that rounding changes or reorders. Each vertex's byte in `counts` gets its
 * number of influences, or 0 if it is left. `keys` is room for 64 bytes a set.
 */
export function sortVertices(
	count: usize,
	sets: usize,
	stride: usize,
	joints: usize,
	weights: usize,
	keys: usize,
	counts: usize,
	cuts: usize,
	total: f64,
	slack: f64,
	limit: usize,
	minWeight: f64,
): void {
	const zero = f64x2.splat(0);
	const one = f64x2.splat(1);
	const keysEnd = keys + sets * 64;
	const keptEnd = keys + limit * 16;
	const slots = (limit + 3) & ~3;
	for (let vertex: usize = 0; vertex < count; vertex += 2) {
		let repeated = zero;
		for (let set: usize = 0; set < sets; set++) {
			const at = set * stride + vertex;
			repeated = v128.or(repeated, insertSet(keys, set * 4, joints + at * 8, weights + at * 16));
		}
		let left = zero;
		if (v128.any_true(v128.and(repeated, i64x2.splat(0xffff)))) left = addRepeats(keys, sets * 4);
		let sum = zero;
		for (let at = keys; at < keptEnd; at += 16) sum = f64x2.add(sum, weightOf(v128.load(at)));
		let whole = sum;
		let cut = zero;
		for (let at = keptEnd; at < keysEnd; at += 16) {
			whole = f64x2.add(whole, weightOf(v128.load(at)));
			cut = f64x2.add(cut, weightOf(v128.load(at)));
			v128.store(at, zero);
		}
		if (keptEnd < keysEnd) v128.store(cuts + vertex * 8, f64x2.div(cut, whole));
		let divisor = one;
		if (total > 0) left = v128.or(left, f64x2.ne(sum, f64x2.splat(total)));
		else divisor = v128.bitselect(one, sum, f64x2.le(f64x2.abs(f64x2.sub(sum, one)), f64x2.splat(slack)));

		const least = f64x2.mul(whole, f64x2.splat(minWeight * 1.000001));
		let used = zero;
		let previous = f64x2.splat(Infinity);
		for (let slot: usize = 0; slot < slots; slot++) {
			const key = v128.load(keys + slot * 16);
			const isUsed = f64x2.gt(key, zero);
			const weight = weightOf(key);
			const rounded = f32x4.demote_f64x2_zero(f64x2.div(weight, divisor));
			const saved = f64x2.promote_low_f32x4(rounded);
			const savedKey = v128.or(saved, v128.xor(key, weight));
			const isLost = v128.or(f64x2.eq(saved, zero), f64x2.lt(weight, least));
			left = v128.or(left, v128.and(isUsed, v128.or(isLost, f64x2.gt(savedKey, previous))));
			previous = savedKey;
			used = f64x2.add(used, v128.and(isUsed, one));
			const at = ((slot >> 2) * stride + vertex) * 4 + (slot & 3);
			const joint = v128.andnot(isUsed, key);
			v128.store_lane<f32>(weights + at * 4, rounded, 0);
			v128.store_lane<f32>(weights + at * 4 + 16, rounded, 1);
			v128.store_lane<u16>(joints + at * 2, joint, 0);
			v128.store_lane<u16>(joints + at * 2 + 8, joint, 4);
		}
		const counted = i32x4.trunc_sat_f64x2_s_zero(used);
		store<u8>(counts + vertex, i32x4.extract_lane(counted, 0) & ~i16x8.extract_lane_s(left, 0));
		store<u8>(counts + vertex, i32x4.extract_lane(counted, 1) & ~i16x8.extract_lane_s(left, 4), 1);
	}
}
