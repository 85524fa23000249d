import { Document, isScalar, visit } from 'yaml';
import { isSafe } from '../../formats/escape.js';

const LONGEST_FLOW = 70;

/** With `isCompact`, a short list of words takes one line. */
export function toYaml(value: unknown, streamed: boolean, isCompact = false): string {
  // Kubernetes' tools read YAML 1.1, where a bare `no` is false.
  const document = new Document(value, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
  visit(document, {
    Seq(_, node) {
      node.flow = isCompact && node.items.every(isScalar) && node.items.join().length <= LONGEST_FLOW;
    },
    // Only between double quotes does the printer's escape stand for the character.
    Scalar(_, node) {
      if (typeof node.value === 'string' && !isSafe(node.value.replaceAll('\n', ''))) node.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false, blockQuote: 'literal', directives: streamed });
}
