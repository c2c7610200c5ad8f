<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="parser" tests="6" failures="2" errors="1" skipped="1">
    <testcase classname="broken" name="cpu_time"><error message="failed: -">failed: -</error></testcase>
    <testcase classname="zero" name="cpu_time"><failure message="regression: +5.000 s">regression: +5.000 s
0 s → 5.000 s</failure></testcase>
    <testcase classname="slow" name="cpu_time"><failure message="regression: +2.10%">regression: +2.10%
500.0 ms → 510.5 ms (+1.70% to +2.50%)</failure></testcase>
    <testcase classname="漢字" name="cpu_time"><skipped message="inconclusive: +0.80%">inconclusive: +0.80%
500.0 ms → 504.0 ms (-1.20% to +2.80%)</skipped></testcase>
    <testcase classname="=a|b `c` &#60;img src=x&#62; @here &#34;q&#34;\x1b[31m\n\xff" name="cpu_time"><system-out>improvement: -25.0%
500.0 ms → 375.0 ms (-26.0% to -24.0%)</system-out></testcase>
    <testcase classname="steady" name="cpu_time"><system-out>unchanged: +0.00%
500.0 ms → 500.0 ms (-0.40% to +0.40%)</system-out></testcase>
  </testsuite>
</testsuites>
