//go:build !purego

package geo

import (
	"math"

	"golang.org/x/sys/cpu"
)

// Only tests change this.
var useAVX2 = cpu.X86.HasAVX2

// quickWithin reports whether a kernel measures the places within an angle of
// longitude and of latitude, which is then cheaper than ruling them out.
func quickWithin(angle float64) bool { return useAVX2 && angle < 2*small }

// measureNear replaces scores, a multiple of four, with the very distances that
// r.to gives. It leaves NaN for those that it cannot measure.
func (r *ruler) measureNear(scores []float64) {
	if useAVX2 && len(scores) > 0 {
		measureAVX2(r, scores, &kernelNumbers)
	} else {
		measureNone(scores)
	}
}

// numbers are the kernel's constants, which assembly cannot compute.
type numbers struct {
	sizeX, limitX, sizeY, limitY    float64
	one, half, radian, smallSquared float64
	halfPi, halfPiRest, diameter    float64
	scores                          float64 // 2^52: adding it leaves a whole number in the low bits
	masks                           [6]uint64
}

var kernelNumbers = numbers{
	sizeX: 2 * MaxLongitude / steps, limitX: MaxLongitude, sizeY: 2 * MaxLatitude / steps, limitY: MaxLatitude,
	one: 1, half: 0.5, radian: radian, smallSquared: small * small,
	halfPi: math.Pi / 2, halfPiRest: halfPiRest, diameter: 2 * earthRadius,
	scores: steps * steps,
	masks:  [...]uint64{yBits & (steps*steps - 1), 0x3333333333333333, 0x0f0f0f0f0f0f0f0f, 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0xffffffff},
}

//go:noescape
func measureAVX2(r *ruler, scores []float64, n *numbers)
