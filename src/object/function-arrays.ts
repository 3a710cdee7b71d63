/** The linker's part in constructors and destructors: one array of each, in order of priority, and symbols for its bounds. */
import { concatBytes } from "./bytes.ts";
import { Binding, NoSection, type ObjectFile, type Section, SectionType, Visibility } from "./object-file.ts";

/** By the name of the section, which may end in a priority. */
export function arraySectionType(name: string): SectionType | undefined {
  return name.startsWith(".init_array")
    ? SectionType.InitArray
    : name.startsWith(".fini_array")
      ? SectionType.FiniArray
      : undefined;
}

/** Sections and symbols keep their indices: one section of each kind takes the contents of the others. */
export function joinFunctionArrays(object: ObjectFile): ObjectFile {
  return object.shared ? object : join(join(object, SectionType.InitArray, "init"), SectionType.FiniArray, "fini");
}

/** A section with no priority comes last. */
function priorityOf({ name }: Section): number {
  return Number(/\.(\d+)$/.exec(name)?.[1] ?? 65536);
}

function join(object: ObjectFile, type: SectionType, phase: string): ObjectFile {
  const parts = object.sections
    .filter((section) => section.type === type)
    .sort((a, b) => priorityOf(a) - priorityOf(b));
  if (parts.length === 0) return object;
  const starts = new Map<Section, number>();
  let size = 0;
  for (const part of parts) starts.set(part, (size += part.size) - part.size);
  const joined: Section = {
    ...parts[0],
    name: `.${phase}_array`,
    size,
    bytes: concatBytes(parts.map(({ bytes }) => bytes)),
    relocations: parts.flatMap((part) =>
      part.relocations.map((each) => ({ ...each, offset: each.offset + starts.get(part)! })),
    ),
  };
  const sections = object.sections.map((section) =>
    section === parts[0]
      ? joined
      : starts.has(section)
        ? { ...section, size: 0, bytes: new Uint8Array(0), relocations: [] }
        : section,
  );
  const section = sections.indexOf(joined);
  const bounds = new Map([
    [`__${phase}_array_start`, 0],
    [`__${phase}_array_end`, size],
  ]);
  const symbols = object.symbols.map((symbol) => {
    if (symbol.section >= 0) {
      const start = starts.get(object.sections[symbol.section]);
      return start === undefined ? symbol : { ...symbol, section, value: start + symbol.value };
    }
    const value = symbol.section === NoSection.Undefined ? bounds.get(symbol.name) : undefined;
    return value === undefined
      ? symbol
      : { ...symbol, section, value, binding: Binding.Local, visibility: Visibility.Hidden };
  });
  return { ...object, sections, symbols };
}
