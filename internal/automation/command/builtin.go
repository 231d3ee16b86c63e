package command

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
	"sync"
)

// builtInSource is a copy of proto/dakik/command/v1/commands.proto, kept by `make generate`. Generated Go has
// neither the text nor its comments, and an embedded file must lie in the package that embeds it.
//
//go:embed commands.proto
var builtInSource string

// BuiltIn returns the types that come with Dakik, by name. Callers must not change the map.
func BuiltIn() map[string]*Type {
	return builtIn()
}

var builtIn = sync.OnceValue(func() map[string]*Type {
	types, err := compileBuiltIn()
	if err != nil {
		panic(fmt.Errorf("compile the built-in command types: %w", err))
	}

	return types
})

func compileBuiltIn() (map[string]*Type, error) {
	file, err := compileFile(context.Background(), builtInSource)
	if err != nil {
		return nil, err
	}

	types := map[string]*Type{}
	lines := strings.SplitAfter(builtInSource, "\n")
	header := ""

	for i, message := range typeMessages(file.Messages()) {
		// Each type shows the file's header and its own message alone, which is a model for a new type.
		location := file.SourceLocations().ByDescriptor(message)
		start := location.StartLine - strings.Count(location.LeadingComments, "\n")

		if i == 0 {
			header = strings.Join(lines[:start], "")
		}

		commandType, err := newType(message, header+strings.Join(lines[start:location.EndLine+1], ""))
		if err != nil {
			return nil, err
		}

		commandType.description.BuiltIn = true
		types[commandType.Name] = commandType
	}

	return types, nil
}
