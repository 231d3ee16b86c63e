package cli

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/alecthomas/kong"
)

// inheritNoEnv passes a command's env:"-" on to its flags. What a request does must be on its command line:
// a forgotten DAKIK_REQUEST_ID would turn every later command into a repeat, and the demo's DAKIK_FOR would shorten a hold.
func inheritNoEnv(node *kong.Node, noEnv bool) {
	noEnv = noEnv || node.Tag != nil && slices.Contains(node.Tag.Envs, "-")

	for _, flag := range node.Flags {
		if noEnv && len(flag.Envs) == 0 {
			flag.Envs = []string{"-"}
		}
	}

	for _, child := range node.Children {
		inheritNoEnv(child, noEnv)
	}
}

// checkEmptyAndRepeatedFlags stops "--device a --device b" from quietly meaning b alone, and an unset shell variable from
// quietly dropping an --etag or a filter. It skips the flags that have a variable, which people do override.
func checkEmptyAndRepeatedFlags(parsed *kong.Context) error {
	seen := map[*kong.Flag]bool{}

	for _, step := range parsed.Path {
		flag := step.Flag
		if flag == nil || len(flag.Envs) > 0 {
			continue
		}

		kind := flag.Target.Kind()
		if (kind == reflect.String || kind == reflect.Slice) && flag.Target.Len() == 0 {
			return fmt.Errorf("--%s is empty", flag.Name)
		}

		// Kong counts only unnamed slices as cumulative.
		if seen[flag] && !flag.IsCumulative() && kind != reflect.Slice {
			return fmt.Errorf("--%s can be given only once", flag.Name)
		}

		seen[flag] = true
	}

	return nil
}
