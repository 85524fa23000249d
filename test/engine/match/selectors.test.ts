import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseKindSelector } from '../../../src/engine/policy/kind-selector.js';
import { matchesGlob } from '../../../src/engine/values/glob.js';
import {
  InvalidSelectorError,
  matchesLabels,
  parseLabelSelector,
  readLabelSelector,
} from '../../../src/kube/label-selector.js';

describe('a kind selector', () => {
  test.each([
    ['Pod', '* * Pod '],
    ['v1/Pod', '* v1 Pod '],
    ['v10beta12/Pod', '* v10beta12 Pod '],
    ['*/Pod', '* * Pod '],
    ['Pod/exec', '* * Pod exec'],
    ['Pod.exec', '* * Pod exec'],
    ['*/*', '* * * *'],
    ['*/status', '* * * status'],
    ['v1/Pod/exec', '* v1 Pod exec'],
    ['*/Pod/exec', '* * Pod exec'],
    ['*/v1/Pod', '* v1 Pod '],
    ['*/*/Pod', '* * Pod '],
    ['apps/*/*', 'apps * * '],
    ['networking.k8s.io/v1/Ingress.status', 'networking.k8s.io v1 Ingress status'],
    ['', undefined],
    ['a/b/c/d/e', undefined],
  ])('"%s" is read as "%s"', (text, expected) => {
    const selector = parseKindSelector(text);
    expect(selector && Object.values(selector).join(' ')).toBe(expected);
  });

  test('reads back the parts that it was written from', () => {
    const parts = fc.record({
      group: fc.oneof(fc.constant('*'), fc.stringMatching(/^[a-u]{1,6}(\.[a-z]{1,4}){0,2}$/)),
      version: fc.oneof(fc.constant('*'), fc.stringMatching(/^v[1-9]\d?((alpha|beta)\d)?$/)),
      kind: fc.stringMatching(/^[A-Z][a-zA-Z]{0,8}$/),
      subresource: fc.stringMatching(/^[a-z]{0,6}$/),
    });
    fc.assert(
      fc.property(parts, fc.constantFrom('/', '.'), (selector, joint) => {
        const { group, version, kind, subresource } = selector;
        const tail = kind + (subresource && joint + subresource);
        expect(parseKindSelector(`${group}/${version}/${tail}`)).toEqual(selector);
        expect(parseKindSelector(`${version}/${tail}`)).toEqual({ ...selector, group: '*' });
        expect(parseKindSelector(tail)).toEqual({ ...selector, group: '*', version: '*' });
      }),
    );
  });
});

test('a glob agrees with the regular expression that it stands for', () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[ab*?]{0,7}$/), fc.stringMatching(/^[ab]{0,8}$/), (pattern, text) => {
      expect(matchesGlob(pattern, text)).toBe(
        new RegExp(`^${pattern.replaceAll('?', '.').replaceAll('*', '.*')}$`).test(text),
      );
    }),
    { numRuns: 2000 },
  );
});

describe('a label selector', () => {
  test.each([
    ['', true],
    ['app=web', true],
    [' app == web , tier != db ', true],
    ['app!=web', false],
    ['app in (db, web),!legacy', true],
    ['missing notin (a)', true],
    ['constructor', false],
    ['size>2,size<4', true],
    ['app>2', false],
    ['empty=', true],
  ])('"%s" gives %s', (text, expected) => {
    expect(matchesLabels(parseLabelSelector(text), { app: 'web', size: '3', empty: '' })).toBe(expected);
  });

  test.each(['a b', 'a=b=c', 'a in b', 'a in (b', ',', 'a,', '=b', 'a>b', '!a=b', 'a/b/c'])(
    '"%s" is refused',
    (text) => {
      expect(() => parseLabelSelector(text)).toThrow(InvalidSelectorError);
    },
  );

  test('means the same as text and as a structure', () => {
    const key = fc.constantFrom('a', 'in', 'x.example/b');
    const value = fc.constantFrom('1', 'notin', 'v-2');
    const expression = fc.oneof(
      fc.record({ key, operator: fc.constantFrom('In', 'NotIn'), values: fc.array(value, { minLength: 1 }) }),
      fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
    );
    const write = ({ key, operator, values }) =>
      values ? `${key} ${operator.toLowerCase()} (${values})` : operator === 'Exists' ? key : `!${key}`;
    fc.assert(
      fc.property(fc.array(expression), (matchExpressions) => {
        expect(parseLabelSelector(matchExpressions.map(write).join(', '))).toEqual(
          readLabelSelector({ matchExpressions }),
        );
      }),
    );
  });

  test('of any text is read or refused, and nothing else', () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...'ab1 =!<>(),/', 'in') }), (text) => {
        let outcome;
        try {
          outcome = typeof matchesLabels(parseLabelSelector(text), { a: '1' });
        } catch (error) {
          outcome = error instanceof InvalidSelectorError ? 'refused' : error;
        }
        expect(['boolean', 'refused']).toContain(outcome);
      }),
      { numRuns: 2000 },
    );
  });
});
