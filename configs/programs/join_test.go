// Two ways to join words, for configs/go-bench.yaml.
package join

import (
	"strings"
	"testing"
)

var words = strings.Fields(strings.Repeat("the quick brown fox ", 50))
var joined string

func BenchmarkConcatenate(b *testing.B) {
	for i := 0; i < b.N; i++ {
		joined = ""
		for _, word := range words {
			joined += word
		}
	}
}

func BenchmarkBuilder(b *testing.B) {
	for i := 0; i < b.N; i++ {
		var builder strings.Builder
		for _, word := range words {
			builder.WriteString(word)
		}
		joined = builder.String()
	}
}
