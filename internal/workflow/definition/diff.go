package definition

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/list"
)

// Diff lists what differs between two definitions. The first is nil for a new workflow.
func Diff(before, after *workflowv1.Workflow) []*workflowv1.Change {
	from, to := toDocument(before), toDocument(after)
	fromSteps, toSteps := from["steps"].(map[string]any), to["steps"].(map[string]any)
	fromOrder, toOrder := stepNames(before), stepNames(after)

	// Steps come in their own order, and not in that of their names.
	delete(from, "steps")
	delete(to, "steps")

	changes := diffValues("", from, to)

	// A step that is added at the end, or removed, moves no other.
	kept := list.Filter(fromOrder, func(name string) bool { return toSteps[name] != nil })
	if !slices.Equal(kept, toOrder[:len(kept)]) {
		changes = append(changes, diffValues("steps", fromOrder, toOrder)...)
	}

	for _, name := range list.Distinct(slices.Concat(toOrder, fromOrder)) {
		changes = append(changes, diffValues("steps."+name, fromSteps[name], toSteps[name])...)
	}

	return changes
}

func stepNames(source *workflowv1.Workflow) []string {
	return list.Map(source.GetSteps(), (*workflowv1.Step).GetName)
}

// toDocument returns a definition as JSON, with its steps by name and its schedules by position.
func toDocument(source *workflowv1.Workflow) map[string]any {
	document := map[string]any{}

	// It has been encoded before, to be stored.
	text, _ := protojson.MarshalOptions{UseProtoNames: true}.Marshal(source)
	_ = json.Unmarshal(text, &document)

	steps, schedules := map[string]any{}, map[string]any{}

	for i, name := range stepNames(source) {
		step := document["steps"].([]any)[i].(map[string]any)
		delete(step, "name")

		steps[name] = step
	}

	for i := range source.GetSchedules() {
		schedules[strconv.Itoa(i)] = document["schedules"].([]any)[i]
	}

	document["steps"], document["schedules"] = steps, schedules

	return document
}

func diffValues(path string, before, after any) (changes []*workflowv1.Change) {
	from, fromObject := before.(map[string]any)
	to, toObject := after.(map[string]any)

	if reflect.DeepEqual(before, after) {
		return nil
	}

	if fromObject && toObject {
		for _, key := range list.Distinct(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(to))))) {
			changes = append(changes, diffValues(strings.TrimPrefix(path+"."+key, "."), from[key], to[key])...)
		}
	}

	// Two objects that differ only by a null come here too.
	if len(changes) == 0 {
		changes = []*workflowv1.Change{{Path: path, Before: jsonOrEmpty(before), After: jsonOrEmpty(after)}}
	}

	return changes
}

func jsonOrEmpty(value any) string {
	if value == nil {
		return ""
	}

	return convert.JSONText(value)
}
