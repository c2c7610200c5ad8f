<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="parser" tests="6" failures="2" errors="1" skipped="1">
    <testcase classname="broken" name="cpu_time"><error message="failed: -"/></testcase>
    <testcase classname="zero" name="cpu_time"><failure message="regression: +5.000 s"/></testcase>
    <testcase classname="slow" name="cpu_time"><failure message="regression: +2.10%"/></testcase>
    <testcase classname="漢字" name="cpu_time"><skipped message="inconclusive: +0.80%"/></testcase>
    <testcase classname="=a|b `c` &#60;img src=x&#62; @here &#34;q&#34;\x1b[31m\n\xff" name="cpu_time"><system-out>improvement: -25.0%</system-out></testcase>
    <testcase classname="steady" name="cpu_time"><system-out>unchanged: +0.00%</system-out></testcase>
  </testsuite>
</testsuites>
