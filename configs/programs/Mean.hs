-- | The mean of 1..N in two ways. One holds the whole list in memory, as a heap profile shows.
module Main (main) where

import Data.List (foldl')
import System.Environment (getArgs)
import System.Exit (die)

twoPasses :: [Double] -> Double
twoPasses numbers = sum numbers / fromIntegral (length numbers)

onePass :: [Double] -> Double
onePass = uncurry (/) . foldl' step (0, 0)
  where
    step (total, count) number = total `seq` count `seq` (total + number, count + 1)

main :: IO ()
main = do
  arguments <- getArgs
  case arguments of
    ["two-passes", limit] -> print (twoPasses [1 .. read limit])
    ["one-pass", limit] -> print (onePass [1 .. read limit])
    _ -> die "usage: mean one-pass|two-passes N"
