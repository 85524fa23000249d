import { buildSchema, execute, GraphQLError, parse } from 'graphql';
import { expect, test } from 'vitest';
import { compilingExecutor, RUNS_BEFORE_COMPILING } from '../../../src/server/transport/compiled-queries.js';

const schema = buildSchema(`
  interface Named { name: String }
  type Item implements Named { name: String, left: Item, right: Item }
  scalar JSON
  type Query { echo(text: String = "default", times: Int, data: JSON): String, item: Item, named: Named }
  type Mutation { echo(text: String): String }
`);
for (const root of [schema.getQueryType(), schema.getMutationType()]) {
  root.getFields().echo.resolve = async (_, { text, times = 1 }) => {
    if (text === 'fail') throw new GraphQLError('It failed.');
    return text?.repeat(times);
  };
}

/** Runs a query until it could have been compiled, and then once more with these variables. */
async function whenFrequent(query, variableValues = {}) {
  const run = compilingExecutor();
  const args = { schema, document: parse(query), rootValue: {} };
  for (let count = 0; count < RUNS_BEFORE_COMPILING; count++) await run(args, execute);
  let interpreted = false;
  const result = await run({ ...args, variableValues }, (again) => ((interpreted = true), execute(again)));
  expect(JSON.stringify(result)).toBe(JSON.stringify(await execute({ ...args, variableValues })));
  return interpreted ? 'interpreted' : 'compiled';
}

const ECHO = 'query ($text: String, $times: Int = 2) { a: echo(text: $text, times: $times) __typename }';

test.each([{}, { text: null }, { text: '"`${1}\\\n' }, { text: 'x', times: 3 }])(
  'a frequent query is compiled, and answers %j as before',
  async (variables) => expect(await whenFrequent(ECHO, variables)).toBe('compiled'),
);

test.each([{ text: 'fail' }, { times: 'many' }, { times: 1.5 }, { text: 7 }])(
  'the errors for %j are those of the interpreter',
  async (variables) => expect(await whenFrequent(ECHO, variables)).toBe('interpreted'),
);

const doubling = Array.from(
  { length: 18 },
  (_, n) => `fragment F${n} on Item { left { ...F${n + 1} } right { ...F${n + 1} } }`,
);
test.each([
  ['a mutation', 'mutation { echo(text: "x") }'],
  ['text that needs quoting', '{ echo(text: "\\"`") }'],
  ['such text as a default', 'query ($text: String = "`") { echo(text: $text) }'],
  ['a name from the prototype', '{ constructor: echo }'],
  ['a variable within an object for a scalar', 'query ($text: String) { echo(data: { name: $text }) }'],
  ['a variable within a list for a scalar', 'query ($text: String) { echo(data: [$text]) }'],
  ['a directive', '{ echo @skip(if: false) }'],
  ['an interface', '{ named { name } }'],
  ['introspection', '{ __schema { description } }'],
  ['fragments that multiply', `{ item { ...F0 } } ${doubling.join(' ')} fragment F18 on Item { name }`],
])('%s is never compiled', async (_, query) => expect(await whenFrequent(query)).toBe('interpreted'));
