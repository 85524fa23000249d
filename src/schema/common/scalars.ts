import { Kind, valueFromASTUntyped, type ValueNode } from 'graphql';
import { readJson } from '../../formats/json-text.js';
import { codedError } from '../../resolvers/common/errors.js';
import { builder } from '../builder.js';

const RFC_3339 = /^(\d{4}-\d\d-\d\d)[Tt]((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d)(\.\d+)?([Zz]|[-+]\d\d:\d\d)$/;
const YEAR_10000 = Date.UTC(10_000, 0);

function parseDateTime(value: unknown): number {
  const [, date = '', time = '', fraction = '', zone = ''] =
    (typeof value === 'string' ? RFC_3339.exec(value) : null) ?? [];
  const instant = Date.parse(`${date}T${time}${fraction}${zone.toUpperCase()}`);
  // Date rolls a day such as 30 February over into March.
  if (instant < YEAR_10000 && new Date(`${date}T00:00:00Z`).toISOString().startsWith(date)) return instant;
  throw codedError('BAD_USER_INPUT', 'A DateTime is an RFC 3339 instant, such as "2026-12-25T10:30:00Z".');
}

builder.scalarType('DateTime', {
  description: 'An instant in RFC 3339. Output is in UTC; input may have any offset.',
  serialize: (value) => (typeof value === 'string' ? value : new Date(value).toISOString().replace('.000Z', 'Z')),
  parseValue: parseDateTime,
});

function parseJsonLiteral(node: ValueNode, variables?: Record<string, unknown> | null): unknown {
  if (node.kind === Kind.INT) return readJson(node.value);
  if (node.kind === Kind.LIST) return node.values.map((item) => parseJsonLiteral(item, variables));
  if (node.kind !== Kind.OBJECT) return valueFromASTUntyped(node, variables);
  return Object.fromEntries(node.fields.map(({ name, value }) => [name.value, parseJsonLiteral(value, variables)]));
}

builder.scalarType('JSON', {
  description: 'JSON of any shape. An integer keeps all of its 64 bits, which is more than a double holds.',
  serialize: (value) => value,
  parseValue: (value) => value,
  parseLiteral: parseJsonLiteral,
});
