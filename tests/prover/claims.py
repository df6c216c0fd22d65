"""Claims that need each part of the prover, beside near misses that are false.

A row is `models | claim | options`. Options are `name=kind`, `given ...` and `when ...`.
"""

from dataclasses import dataclass

import hdcalgebra as hdc
from hdcalgebra.language import elaborate


@dataclass(frozen=True)
class Row:
    model: str
    claim: str
    options: tuple[str, ...]

    def __str__(self):
        return " | ".join([self.model, self.claim, *self.options])

    @property
    def arguments(self):
        words = dict(option.split(" ", 1) for option in self.options if " " in option)
        let = dict(option.split("=") for option in self.options if " " not in option)
        return self.claim, self.model, let, words.get("given"), words.get("when")

    @property
    def problem(self):
        return elaborate(*self.arguments)

    def prove(self):
        return hdc.prove(*self.arguments)


def rows(text):
    found = [[part.strip() for part in line.split("|")] for line in text.strip().splitlines()]
    return [Row(m, claim, tuple(more)) for models, claim, *more in found for m in models.split()]


TRUE = rows("""
HRR | dot(x * x * y, x * ~x) == dot(x * y * x * x, x)
HRR | x * ~x * permute(x, k) == permute(x * x, k) * ~x
HRR VTB TVTB | cos(x * u, y * u) == cos(x, y) | u=unitary
HRR VTB | dot(permute(x * y, 1, by=P), z) == dot(x, unbind(permute(z, -1, by=P), y))
HRR VTB | sign(~permute(x, k)) == ~permute(sign(x), k)
HRR | sign(permute(x + y * z, 2, by=P)) == permute(sign(x + z * y), 2, by=P)
HRR FHRR | normalize(normalize(x + y)) == normalize(3 * y + 3 * x)
HRR | norm((a + b) * x) == sqrt((a + b)**2) * norm(x) | a=scalar | b=scalar
HRR | cos(a * x, y) == cos(x, y) | a=scalar | given a > 0
HRR | cos(a * x, y) == -cos(x, y) | a=scalar | given a < 0
HRR | norm((a - c) * x) + b == (a - c) * norm(x) + b | a=scalar | b=scalar | c=scalar | given a > b > c
HRR | normalize(x) == x | given norm(x) == 1
HRR | (a * a - b * b) / (a - b) * x == (a + b) * x | a=scalar | b=scalar
MAP | 2**a * 2**b == 2**(a + b) | a=scalar | b=scalar
MAP | sign(5 * x + y + z) == x
MAP | sign(-x - y - z) == -sign(x + y + z)
BSC | bundle(bundle(x, y, z), z, w) == bundle(bundle(x, z, w), z, y)
MAP-C | sign(x + y) == sign(x**3 + y**3)
MAP-C | sign(x) * x == sign(-x) * -x
MAP-C | x * (y + z) * reciprocal(y + z) == x
HRR | reciprocal(reciprocal(permute(x * y))) * z == permute(x * y * z)
HRR | sign(one) == sign(zero)
HRR | ~x == x | given d <= 2
VTB | x * y == y * x | given d == 1
MAP | permute(x, 2, by=P) == x | given d < 3
MAP | permute(x, k**3 - k) == x | given d == 6
MAP HRR VTB | permute(x, k % d) == permute(x, k)
MAP | permute(x, k) == x | given d == 1000003 and k == 2 * d
MAP | permute(x, d // 2) == permute(x, -(d // 2)) | given d % 2 == 0
MAP | gcd(d + 1, d) * x == x
MAP HRR FHRR VTB | permute(x, k) == x | when k % d == 0
MAP HRR | permute(x, k) == permute(x, -k) | when 2 * k % d == 0
MAP HRR | permute(x, 2 * k) == x | when k % d == 0 or 2 * (k % d) == d
MAP | permute(x, 2 * k) == x | when 2 * k % d < 1
HRR | permute(x, 2 * k) == x | when gcd(2 * k, d) == d
MAP BSC | permute(x, k) * y == permute(x * y, k) | when k % d == 0
HRR | permute(x, k) * permute(y, k) == permute(x * y, k) | when k % d == 0
HRR | ~x == x | when d <= 2
VTB TVTB | x * y == y * x | when d == 1
MAP | k * x == x | k=integer | when k == 1
MAP | permute(x, 1, by=P) == x | when d == 1
HRR VTB | sum(f[j] for j in range(n)) * x == sum(f[i] * x for i in range(n))
HRR | sum(f[j] for j in range(n)) * sum(g[j] for j in range(n)) == sum(g[j] for j in range(n)) * sum(f[j] for j in range(n))
MAP | sum(f[j + 1] - f[j] for j in range(n)) == f[n] - f[0]
MAP | sum(f[n - 1 - j] for j in range(n)) == sum(f[j] for j in range(n))
BSC | x * bundle(f[j] for j in range(n)) == bundle(x * f[j] for j in range(n)) | given n % 2 == 1
MAP HRR | bind(f[j] * x for j in range(n)) == bind(f[j] for j in range(n)) * x**n
MAP VTB | path(f[j] for j in range(n + 1)) == path(f[j] for j in range(n)) * permute(f[n], n)
MAP MAP-C HRR FHRR | (x * y)**e == x**e * y**e | e=integer
HRR TVTB | (x**2)**e == x**(2 * e) | e=integer
HRR TVTB | ~x**e == x**(-e) | e=integer
HRR | x**e * x == x**(e + 1) | e=integer | given e >= 0
MAP FHRR | x**e * x == x**(e + 1) | e=integer
HRR FHRR | u**a * u**b == u**(a + b) | u=unitary | a=scalar | b=scalar
HRR FHRR | (u**0.5)**b == u**(b / 2) | u=unitary | b=scalar
FHRR | (x * y)**0.5 * (x * y)**0.5 == x * y
MOD-3 | ~bundle(x, y, z) == bundle(~x, ~y, ~z)
MOD-5 | bundle(x, x, x, x, y) == x
BLOCKS-1 | permute(x, k) * y == permute(x * y, k)
BLOCKS-2 PERMUTED-HRR | unbind(x * u, u) == x | u=unitary
""")

FALSE = rows("""
HRR | dot(x * x * y, x * ~x) == dot(x * y * x * ~x, x)
HRR | x * ~x * permute(x, k) == permute(x * x, -k) * ~x
HRR VTB TVTB | cos(x * u, y * v) == cos(x, y) | u=unitary | v=unitary
HRR VTB TVTB | unbind(x * u, v) == x | u=unitary | v=unitary
HRR TVTB | u * u == one | u=unitary
VTB | u * ~u == one | u=unitary
VTB TVTB | unbind(u * x, u) == x | u=unitary
HRR VTB | unbind(x * permute(u, 1, by=P), permute(u, 1, by=P)) == x | u=unitary
HRR VTB | dot(permute(x * y, 1, by=P), z) == dot(x, unbind(permute(z, 1, by=P), y))
HRR VTB | sign(~permute(x, k)) == permute(~sign(x), k)
HRR | norm((a + b) * x) == (a + b) * norm(x) | a=scalar | b=scalar
HRR | cos(a * x, y) == cos(x, y) | a=scalar | given a != 0
HRR | cos(a * x, y) == cos(x, y) | a=scalar | given a > -1
HRR | sign(a * x) == sign(x) | a=scalar | given a >= 0
HRR | sign(a * a * x) == sign(x) | a=scalar
HRR | sign(-x) == -sign(x)
HRR | sign(dot(x, x) * y) == sign(y)
HRR | sqrt(a * a) == a | a=scalar
HRR | sqrt(a * b) * sqrt(a * b) == sqrt(a * a) * b | a=scalar | b=scalar
HRR | a == 1 | a=scalar | given a * a == 1
HRR | a + b == b | a=scalar | b=scalar | given a * b == 0
HRR | norm((a - c) * x) + b == (a - c) * norm(x) + b | a=scalar | b=scalar | c=scalar | given a > b and c > b
MAP | (a**2)**b == a**(2 * b) * sqrt(a**2) / a | a=scalar | b=scalar
MAP | sign(2 * x + y + z) == x
MAP | sign(-x - y) == -sign(x + y)
MAP | x * sign(y + z) == sign(x * y + x * z)
MAP | x * sign(y + z + w) == sign(x * y + x * z + x * w) | w=real
MAP | x * sign(y + z + w) == sign(x * y + x * z + x * w) | x=real
MAP | sign(x + y + z / 2) == sign(x + y)
BSC | bundle(bundle(x, y, z), v, w) == bundle(x, y, bundle(z, v, w))
BSC | x * bundle(f[j] for j in range(n)) == bundle(x * f[j] for j in range(n))
BSC | x * bundle(f[j] for j in range(n)) == bundle(x * f[j] for j in range(n)) | given n % 2 == 0
MAP-C | sign(x + y) == sign(x**2 + y**3)
MAP-C | sign(x * y) == sign(x) * sign(y)
MAP-C | sign(x * x * y) == sign(y)
FHRR | x * x == one
FHRR | dot(x, ~y) == dot(x, y)
FHRR | dot(x * y, z) == dot(x, y * z)
FHRR | x * ~x == one | x=complex
FHRR | dot(x, x) == dot(x * x, one) | x=complex
HRR | sign(-one) == sign(zero)
HRR | permute(one, 2) == one
HRR | dot(permute(one, 2), one) == 0
HRR | ~x == x | given d <= 3
HRR | ~x == x | given d < 3 or d == 4
HRR | ~x == x | given not (d > 2 and d < 4)
VTB | x * y == y * x | given d <= 4
VTB | x * y == y * x | given d < 9 and d >= 4
MAP | permute(x, 2, by=P) == x | given d < 4
MAP | permute(x, d, by=P) == x
MAP | permute(x, k**3 - k) == x | given d == 4
MAP | permute(x, k) == x | given 2 * k % d == 0
MAP | permute(x, k) == x | given k % 2 == 0 and d % 2 == 0
MAP | permute(x, k) == x | given k == 0 or 1 / (k - 1) != 1 / (k - 1) or not 1 / (k - 1) == 1 / (k - 1)
MAP | permute(x, k % 4) == permute(x, k)
MAP | permute(x, d // 2) == permute(x, -(d // 2))
MAP | permute(x, 720720) == x
MAP | permute(x, d // 13) == x
MAP | (-1 // d) * x == zero
MAP | (-2 // d) * x == -x
MAP | (1 // d) * x == zero
MAP | gcd(d + 2, d) * x == x
MAP | gcd(k, 0) * x == k * x
VTB | permute(x, sqrt(d)) == x
VTB | ~permute(x, k) == permute(~x, k)
MAP HRR VTB | permute(x, k) == x | when k == 0
MAP HRR | permute(x, k) == x | when 2 * k % d == 0
MAP HRR | permute(x, k) == permute(x, -k) | when k % d == 0
MAP | permute(x, k) * permute(x, -k) == one | when k % d == 0
HRR | permute(x, k) * y == permute(x * y, k) | when k % d == 0
VTB | permute(x, k) * y == permute(x * y, k) | when k % d == 0
HRR | ~x == x | when d == 1
HRR | dot(x, permute(y, k)) == dot(x, permute(y, -k)) | when k % d == 0
HRR | u * u == one | u=unitary | when d == 1
HRR | dot(x, y) * x == zero | given dot(x, y) == 0 | when d == 1
HRR | a * x == x | a=scalar | given a == 1 | when d == 1
HRR | normalize(x) * norm(x) == x | when d == 1
MAP | k * k * x == x | k=integer | when k == 1
MAP | x == x | when d == 1
MAP | x * x == one | when d == 1
MAP | permute(x, 2, by=P) == x | when d == 1
MAP | f[k] == f[0] | when k == 1
MAP | sum(f[j] * g[j] for j in range(n)) == sum(f[j] for j in range(n)) * sum(g[j] for j in range(n))
MAP | sum(f[j + 1] - f[j] for j in range(n)) == f[n - 1] - f[0]
MAP | sum(f[n - j] for j in range(n)) == sum(f[j] for j in range(n))
MAP | sum(f[2 * j] for j in range(n)) == sum(f[j] for j in range(n))
MAP | sum(x for j in range(k, n)) == (n - k) * x
MAP | sum(sum(f[i] * g[j] for i in range(j)) for j in range(n)) == sum(sum(f[j] * g[i] for i in range(j)) for j in range(n))
HRR | sum(normalize(x) for j in range(n - 1)) * norm(x) + sign(dot(x, x) * y) == (n - 1) * x + sign(y) * n
TVTB | bind(f[j] * x for j in range(n)) == bind(f[j] for j in range(n)) * x**n
TVTB VTB | bind(~f[j] for j in range(n)) == ~bind(f[j] for j in range(n))
TVTB VTB | (x * y)**e == x**e * y**e | e=integer
VTB | (x**2)**e == x**(2 * e) | e=integer
HRR MAP-C | x**e * x == x**(e + 1) | e=integer
HRR | permute(x)**e == permute(x**e) | e=integer
HRR FHRR | (u**a)**b == u**(a * b) | u=unitary | a=scalar | b=scalar
HRR FHRR | (u**2)**0.5 == u | u=unitary
HRR FHRR | (u * v)**0.5 == u**0.5 * v**0.5 | u=unitary | v=unitary
FHRR | (~x)**0.5 == ~x**0.5
FHRR | (x**-1)**0.5 == x**-0.5
MOD-3 | ~bundle(x, y) == bundle(~x, ~y)
MOD-3 | x * x == one
MOD-8 | bundle(x, x, y) == x
BLOCKS-2 | permute(x, k) * y == permute(x * y, k)
PERMUTED-HRR | x * y == y * x
""")
