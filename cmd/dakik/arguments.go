package main

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// generatedKey matches the secrets that the server makes.
var generatedKey = regexp.MustCompile(`dakik_[\w-]{20,}`)

// withholdVariables hands a command's env:"-" down to its flags. What a request does must be on its command line:
// a forgotten DAKIK_REQUEST_ID would swallow every later command, and the demo's DAKIK_FOR would cut a hold short.
func withholdVariables(node *kong.Node, withheld bool) {
	withheld = withheld || node.Tag != nil && slices.Contains(node.Tag.Envs, "-")

	for _, flag := range node.Flags {
		if withheld && len(flag.Envs) == 0 {
			flag.Envs = []string{"-"}
		}
	}

	for _, child := range node.Children {
		withholdVariables(child, withheld)
	}
}

// refuseSlips stops "--device a --device b" from quietly meaning b alone, and an unset shell variable from quietly
// dropping an --etag or a filter. It leaves alone the settings that have a variable, which people do override.
func refuseSlips(chosen *kong.Context) error {
	seen := map[*kong.Flag]bool{}

	for _, step := range chosen.Path {
		flag := step.Flag
		if flag == nil || len(flag.Envs) > 0 {
			continue
		}

		if kind := flag.Target.Kind(); (kind == reflect.String || kind == reflect.Slice) && flag.Target.Len() == 0 {
			return fmt.Errorf("--%s is empty", flag.Name)
		}

		if seen[flag] && !flag.IsCumulative() {
			return fmt.Errorf("--%s can be given only once", flag.Name)
		}

		seen[flag] = true
	}

	return nil
}

// withoutKeys takes the keys out of a parser's complaint, which quotes whatever it could not place.
func withoutKeys(complaint string, args []string) string {
	keys := []string{os.Getenv("DAKIK_API_KEY"), os.Getenv("DAKIK_ADMIN_KEY")}

	for i := 1; i < len(args); i++ {
		if flag := strings.TrimSuffix(args[i-1], "="); flag == "--api-key" || flag == "--admin-key" {
			keys = append(keys, args[i])
		}
	}

	for _, key := range keys {
		// A trial key such as "dev" would match inside ordinary words.
		if key = strings.TrimSpace(key); len(key) >= 8 {
			complaint = strings.ReplaceAll(complaint, key, "[key]")
		}
	}

	return generatedKey.ReplaceAllString(complaint, "[key]")
}
