import { readFileSync } from 'node:fs';
import { buildSchema, findBreakingChanges, findDangerousChanges } from 'graphql';
import { expect, test } from 'vitest';
import { schema } from '../../src/schema/schema.js';
import { hasShared, shared } from '../support/shared.js';

test.runIf(hasShared)('the schema has all of the agreed API, with the same defaults', () => {
  const agreed = buildSchema(readFileSync(shared('api.graphql'), 'utf8'));
  expect(findBreakingChanges(agreed, schema)).toEqual([]);
  expect(findDangerousChanges(agreed, schema).filter(({ type }) => type.includes('DEFAULT_VALUE'))).toEqual([]);
});
