import { expect, test } from 'vitest';
import { proxyFromEnvironment } from '../../../src/kube/client/proxy.js';

const choose = (target, env) => proxyFromEnvironment(new URL(target), env)?.href;

test.each([
  ['https://a.test', { HTTPS_PROXY: 'http://upper.test', https_proxy: 'http://lower.test' }, 'http://upper.test/'],
  ['https://a.test', { HTTPS_PROXY: '', https_proxy: 'lower.test:3128' }, 'http://lower.test:3128/'],
  ['https://a.test', { HTTP_PROXY: 'http://plain.test' }, undefined],
  ['http://a.test', { HTTP_PROXY: 'socks5://plain.test', HTTPS_PROXY: 'http://other.test' }, 'socks5://plain.test'],
  ['https://a.test', { HTTPS_PROXY: 'p.test', no_proxy: 'a.test' }, undefined],
  ['https://localhost:6443', { HTTPS_PROXY: 'p.test' }, undefined],
  ['https://127.0.0.2', { HTTPS_PROXY: 'p.test' }, undefined],
  ['https://[::1]', { HTTPS_PROXY: 'p.test' }, undefined],
])('%s with %o goes by %s', (target, env, proxy) => expect(choose(target, env)).toBe(proxy));

test.each([
  ['*', 'a.test', true],
  ['b.test, A.TEST ,', 'a.test', true],
  ['a.test', 'api.a.test', true],
  ['a.test', 'data.test', false],
  ['.a.test', 'a.test', false],
  ['.a.test', 'api.a.test', true],
  ['*.a.test', 'api.a.test', true],
  ['a.test:443', 'a.test', true],
  ['a.test:443', 'a.test:6443', false],
  ['192.0.2.0/24', '192.0.2.7:6443', true],
  ['192.0.2.0/25', '192.0.2.200', false],
  ['192.0.2.0/99', '192.0.2.7', false],
  ['192.0.2.7:6443', '192.0.2.7:6443', true],
  ['2.7', '192.0.2.7', false],
  ['2001:db8::/32', '[2001:db8::1]', true],
  ['2001:db8:0::1', '[2001:db8::1]:6443', true],
  ['[2001:db8::1]:443', '[2001:db8::1]:6443', false],
  [',', 'a.test', false],
])('NO_PROXY=%s excludes %s: %s', (NO_PROXY, host, excluded) =>
  expect(choose(`https://${host}`, { HTTPS_PROXY: 'p.test', NO_PROXY }) === undefined).toBe(excluded),
);

test('a variable that is no proxy is named, without its password', () =>
  expect(() => choose('https://a.test', { HTTPS_PROXY: 'ftp://jo:SECRET@p.test' })).toThrow(
    /^HTTPS_PROXY is not (?!.*SECRET)/,
  ));
