package evict

import "math"

// The default policy ranks a key by the logarithm of its uses, each of which
// fades with age. That logarithm can be read as a time: the key is worth as
// much as one that was used once, credit epochs after this key's last use.

const (
	epochsPerTurn = 16 // a turn is as many arrivals as there are resident keys
	epochMask     = 1<<22 - 1
	maxCredit     = 255

	// fade is the epochs after which a use counts for 1/e.
	fade = 4.5 * epochsPerTurn
)

var (
	// raised[s+maxCredit] is the credit after one more use of a key whose
	// score lies s epochs ahead.
	raised [2*maxCredit + 1]uint8
	// earlier is its inverse: the score before the use that gave this credit.
	earlier [maxCredit + 1]int16
)

func init() {
	for i := range raised {
		raised[i] = uint8(min(math.Round(fade*math.Log1p(math.Exp(float64(i-maxCredit)/fade))), maxCredit))
	}
	for credit := 1; credit <= maxCredit; credit++ {
		earlier[credit] = int16(math.Round(fade * math.Log(math.Expm1(float64(credit)/fade))))
	}
}

// age returns the epochs since a word's last use. A word of another policy is
// as old as can be.
func age(word, epoch uint32) int {
	if word&(lruMark|lfuMark) != 0 {
		return epochMask
	}
	// A hit may have read the epoch after the caller did.
	const future = epochsPerTurn
	return max(int((epoch-word>>8+future)&epochMask)-future, 0)
}

func credit(word uint32) int { return int(word & maxCredit) }

// score returns a word's worth in epochs from now.
func score(word, epoch uint32) int { return credit(word) - age(word, epoch) }

// used returns the word of a key that had this score and is used now.
func used(score int, epoch uint32) uint32 {
	if score < -maxCredit {
		return epoch << 8
	}
	return epoch<<8 | uint32(raised[score+maxCredit])
}
