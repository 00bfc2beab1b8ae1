// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

interface Vm {
    function assume(bool) external pure;
    function deal(address, uint256) external;
    function load(address, bytes32) external view returns (bytes32);
    function prank(address sender, address origin) external;
    function roll(uint256) external;
    function warp(uint256) external;
}

interface Svm {
    function createUint(uint256 bits, string calldata name) external pure returns (uint256);
    function enableSymbolicStorage(address) external;
}

/// Any address that the contract calls may be this one. It accepts every call, and has the state looked at.
contract Callee {
    Harness private immutable harness = Harness(msg.sender);

    fallback(bytes calldata) external payable returns (bytes memory) {
        harness.recordExternalCall();
        return abi.encode(true);
    }
}

/// Compares one call of a contract with what its binding predicts. A failure is an assertion that only one value of
/// `claim` trips, so that the counterexample says which claim is false.
abstract contract Harness {
    Vm internal constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    Svm internal constant svm = Svm(0xF3993A62377BCd56AE39D773740A5390411E8BC9);
    uint256 private constant ETHER_BITS = 96;

    uint256 private constant GETTERS_ANSWER = 1;
    uint256 private constant BINDING_COMPLETES = 2;
    uint256 private constant EXTERNAL_CALLS_MATCH = 3;
    /// Each getter has a claim from this one on, and after those each guard.
    uint256 private constant FIRST_GETTER = 4;

    struct Prediction {
        /// The claim of the first guard that is false, or zero.
        uint256 refusal;
        /// What the getters give at each `reenter`, and then at the end.
        uint256[][] views;
    }

    address internal target;
    /// The arguments of the call, by the index of the parameter. The first is the caller.
    mapping(uint256 => uint256) internal p;
    /// Any two keys. A claim about the entries at these is a claim about all entries.
    uint256[2] internal key;
    /// The sum of a map, by the index of the variable.
    mapping(uint256 => uint256) internal sum;

    uint256 private claim;
    bool private isWatching;
    bytes[] private seen;

    /// What every getter gives now.
    function observe() external view virtual returns (uint256[] memory);

    function recordExternalCall() external {
        if (!isWatching) return;
        (bool answered, bytes memory values) = address(this).staticcall(abi.encodeWithSelector(this.observe.selector));
        seen.push(answered ? values : bytes(""));
    }

    function begin() internal {
        claim = svm.createUint(256, "test.claim");
        key = [svm.createUint(256, "key"), svm.createUint(256, "second_key")];
        new Callee();
    }

    function deploy(bytes memory code, uint256 value) internal {
        fundCaller(value);
        address created;
        impersonateCaller();
        assembly {
            created := create(value, add(code, 32), mload(code))
        }
        require(created != address(0));
        target = created;
        vm.assume(caller() != target);
    }

    function forgetState() internal {
        svm.enableSymbolicStorage(target);
        vm.deal(target, svm.createUint(ETHER_BITS, "target.balance"));
        vm.warp(svm.createUint(64, "block.timestamp"));
        vm.roll(svm.createUint(64, "block.number"));
    }

    /// An invariant that cannot be computed in 256 bits is not assumed.
    function assumeIfComputed(bytes memory invariant) internal view {
        (bool computed, bytes memory holds) = address(this).staticcall(invariant);
        if (computed) vm.assume(abi.decode(holds, (bool)));
    }

    function isComputedTrue(bytes4 condition) internal view returns (bool) {
        (bool computed, bytes memory holds) = address(this).staticcall(abi.encodeWithSelector(condition));
        return computed && abi.decode(holds, (bool));
    }

    function predict(bytes4 model) internal view returns (bytes memory) {
        (bool completes, bytes memory prediction) = address(this).staticcall(abi.encodeWithSelector(model));
        return completes ? prediction : bytes("");
    }

    /// A call that reverts changes nothing, so it cannot break an invariant, and its path is dropped.
    function invoke(bytes memory data, uint256 value) internal {
        vm.assume(caller() != target);
        fundCaller(value);
        isWatching = true;
        impersonateCaller();
        (bool succeeded,) = target.call{value: value}(data);
        require(succeeded);
    }

    function compare(bytes memory encoded) internal view {
        (bool answered, bytes memory values) = address(this).staticcall(abi.encodeWithSelector(this.observe.selector));
        if (!expect(GETTERS_ANSWER, answered) || !expect(BINDING_COMPLETES, encoded.length > 0)) return;
        Prediction memory prediction = abi.decode(encoded, (Prediction));
        if (!expect(prediction.refusal, prediction.refusal == 0)) return;

        uint256 reentries = prediction.views.length - 1;
        uint256[] memory actual = abi.decode(values, (uint256[]));
        // Halmos takes a branch within a loop for a turn of unknown length, so these loops have none.
        uint256 isRefuted;
        for (uint256 i = 0; i < actual.length; i++) {
            isRefuted |= equal(claim, FIRST_GETTER + i) & (1 ^ equal(actual[i], prediction.views[reentries][i]));
        }
        for (uint256 i = 0; i < seen.length; i++) {
            if (!expect(GETTERS_ANSWER, seen[i].length > 0)) return;
            uint256 matches;
            for (uint256 site = 0; site < reentries; site++) {
                matches |= same(abi.decode(seen[i], (uint256[])), prediction.views[site]);
            }
            isRefuted |= equal(claim, EXTERNAL_CALLS_MATCH) & (1 ^ matches);
        }
        assert(isRefuted == 0);
    }

    function get(bytes memory data) internal view returns (uint256) {
        (bool answered, bytes memory value) = target.staticcall(data);
        require(answered);
        return abi.decode(value, (uint256));
    }

    function ceilDiv(uint256 a, uint256 b) internal pure returns (uint256) {
        return a % b == 0 ? a / b : a / b + 1;
    }

    function min(uint256 a, uint256 b) internal pure returns (uint256) {
        return a < b ? a : b;
    }

    function max(uint256 a, uint256 b) internal pure returns (uint256) {
        return a < b ? b : a;
    }

    function caller() private view returns (address) {
        return address(uint160(p[0]));
    }

    function impersonateCaller() private {
        vm.prank(caller(), address(uint160(svm.createUint(160, "tx.origin"))));
    }

    function fundCaller(uint256 value) private {
        vm.assume(value >> ETHER_BITS == 0 && caller() != address(this));
        vm.deal(caller(), value);
    }

    function expect(uint256 number, bool holds) private view returns (bool) {
        if (!holds) assert(claim != number);
        return holds;
    }

    function same(uint256[] memory left, uint256[] memory right) private pure returns (uint256 bit) {
        bit = 1;
        for (uint256 i = 0; i < left.length; i++) {
            bit &= equal(left[i], right[i]);
        }
    }

    function equal(uint256 left, uint256 right) private pure returns (uint256 bit) {
        assembly {
            bit := eq(left, right)
        }
    }
}
