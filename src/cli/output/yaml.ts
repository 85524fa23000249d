import { Document, visit } from 'yaml';
import { isSafe } from '../../formats/escape.js';

export function toYaml(value: unknown, streamed: boolean): string {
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
