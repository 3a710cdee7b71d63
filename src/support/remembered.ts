/** What `work` gives for a key, worked out once and kept in `known`. For keys of which there are few, such as opcodes. */
export function remembered<Key, Value extends object | number | boolean | null>(
  known: Map<Key, Value>,
  key: Key,
  work: (key: Key) => Value,
): Value {
  let value = known.get(key);
  if (value === undefined) known.set(key, (value = work(key)));
  return value;
}
