import random

import pytest

from ascendsim.sim.ascendc.syntax import rewrite


def launch(name, callee, configuration):
    call = f"[&](auto&... ascendsim_arguments) {{ {callee}(ascendsim_arguments...); }}"
    return f'ascendsim::chevrons("{name}", {call}, {configuration})'


@pytest.mark.parametrize("callee", ["k", "::a::b::k", "k<A<int>, (1 > 2)> ", "ns::Box<3>::k<4>", "(*pointer)"])
@pytest.mark.parametrize("configuration", ["8", "n >> 1, nullptr, s", "count<A<B<int>>>(3) "])
def test_a_launch_becomes_a_call(callee, configuration):
    configuration = configuration if "<" not in configuration else f"({configuration})"
    text, _ = rewrite(f"if (x) {callee}<<<{configuration}>>>(a, b);", rename=False)
    assert text == f"if (x) {launch(callee.strip(), callee, configuration)}(a, b);"


@pytest.mark.parametrize(
    "text",
    [
        'puts("k<<<1>>>(x) \\" __global__");',
        'auto s = R"x(k<<<1>>>(")")x";',
        "friend S& operator<<<T>(S&, A<B<C<T>>>);",
        '# 1 "/a<<<1>>>/__global__.h"',
        "int n = 1'000; char c = '\"'; A<B<C<int>>> nested;",
    ],
)
def test_what_only_looks_like_a_launch_is_left(text):
    assert rewrite(text, rename=True) == (text, [])


def test_an_entrys_parameters():
    _, (entry,) = rewrite(
        "namespace a { __global__ __attribute__((x(1))) void k(uint8_t*x, P<1, 2> p, int) {} }", False
    )
    assert (entry.prefix, entry.name) == ("a::", "k")
    assert entry.parameters == [("uint8_t*", "x"), ("P<1, 2>", "p"), ("int", "argument2")]


def test_any_soup_of_tokens_keeps_its_lines():
    tokens = [
        *"<>(){};,\"'\n\n \\#",
        "<<<",
        ">>>",
        "::",
        "k",
        "void ",
        "__global__ ",
        "__mix__(1,\n2)",
        "namespace n {",
        'R"(',
    ]
    rng = random.Random(0)
    for _ in range(5000):
        text = "".join(rng.choices(tokens, k=rng.randrange(30)))
        assert rewrite(text, rename=rng.random() < 0.5)[0].count("\n") == text.count("\n"), text
