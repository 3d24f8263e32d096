//go:build purego || !amd64

package geo

func quickWithin(float64) bool { return false }

func (*ruler) measureNear(scores []float64) { measureNone(scores) }
