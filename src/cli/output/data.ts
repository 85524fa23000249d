import { isSafe } from './escape.js';

export type DataFormat = 'json' | 'yaml';

/** One of a stream of values takes one line in JSON, and one document in YAML. */
export async function serialise(value: unknown, format: DataFormat, streamed = false): Promise<string> {
  if (format === 'json') return `${JSON.stringify(value, undefined, streamed ? undefined : 2)}\n`;
  const { Document, visit } = await import('yaml');
  // Kubernetes' tools read YAML 1.1, where a bare `no` is false.
  const document = new Document(value, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
  visit(document, {
    // Only between double quotes does the printer's escape stand for the character.
    Scalar(_, node) {
      if (typeof node.value === 'string' && !isSafe(node.value)) node.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString({ lineWidth: 0, directives: streamed });
}
