package run

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dakik-dev/dakik/internal/api/convert"
)

// Output returns what the device reported with the latest attempt that has an output, or nil.
func (r *Run) Output() *structpb.Struct {
	for _, attempt := range slices.Backward(r.Attempts) {
		if output := cmp.Or(attempt.Late, &attempt.Answer).Output; output != nil {
			return convert.Struct(output)
		}
	}

	return nil
}
